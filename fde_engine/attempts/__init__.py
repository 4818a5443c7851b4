"""A worker's attempt at a task, from its start to its landing. `attempt.py` tells the whole story."""
