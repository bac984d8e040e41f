"""Builds typed cohorts from tables, and counts every row that leaves."""
