"""The coord protocol, in the form that coord-engine reads and writes. Files hold the truth; records announce it."""
