"""Estimators on arrays. Nothing here knows of specs, tables or reports."""
