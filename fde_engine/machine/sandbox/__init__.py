"""The sandbox, which is bubblewrap: whether it works here, and what a command sees in it."""
