"""Building on no particular platform. Another platform gets this one's templates where it has none."""
