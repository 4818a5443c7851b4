"""The command line: it parses arguments, calls one action and words the result."""
