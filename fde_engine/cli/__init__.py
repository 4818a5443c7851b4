"""Commands parse, call one operation and render."""
