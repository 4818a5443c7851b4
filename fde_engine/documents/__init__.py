"""The Markdown documents of an engagement, and how their items are read. Pure: no clock, randomness or I/O."""
