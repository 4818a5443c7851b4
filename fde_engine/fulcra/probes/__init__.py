"""Experiments on a real account, for what the official client's source leaves open."""
