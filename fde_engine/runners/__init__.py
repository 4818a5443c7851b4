"""What test runners are, and what they reported while a command ran."""
