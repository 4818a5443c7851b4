"""What lives on this machine alone: the mirror, what it remembers, and the shell commands that it runs."""
