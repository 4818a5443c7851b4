"""Deciding whether work is accepted: the trial of its code, and whether its tests prove anything."""
