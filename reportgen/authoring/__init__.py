"""Help with writing a spec: a starter from a table, and a form in the browser."""
