"""A store in one ref of a git repo."""
