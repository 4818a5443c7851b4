"""One file for each command. A command parses its arguments, calls its action and words the result."""
