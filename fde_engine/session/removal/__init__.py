"""Carrying a redaction or a deletion to each place that holds a copy."""
