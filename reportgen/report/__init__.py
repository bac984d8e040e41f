"""Turns results into format-neutral blocks. All wording and number formats live here."""
