"""One module a topic. Each has `sections(view)` for its results and `methods(view)` for how they were made."""
