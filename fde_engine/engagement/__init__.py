"""The rules of an engagement. Pure: no clock, randomness or I/O."""
