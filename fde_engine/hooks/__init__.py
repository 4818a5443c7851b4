"""Living inside a coding agent: its settings and hooks, and what the folder of its session is tied to."""
