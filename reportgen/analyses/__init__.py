"""One module a question: a study goes in, result rows come out."""
