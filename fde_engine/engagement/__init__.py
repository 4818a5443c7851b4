"""What the journal stores, and what it adds up to. Pure: no clock, randomness or I/O."""
