"""Text and pages made from an engagement, for people and agents."""
