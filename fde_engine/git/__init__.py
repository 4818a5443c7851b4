"""The user's git repo, and the worktrees and bundles made from it."""
