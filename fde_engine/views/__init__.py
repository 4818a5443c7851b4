"""Text made from the state, for people and agents."""
