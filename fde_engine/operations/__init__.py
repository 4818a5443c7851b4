"""The verbs. Each takes a Context, and returns data or raises FdeError."""
