"""The Markdown documents of an engagement, and how their items are read. It uses no clock, randomness or I/O."""
