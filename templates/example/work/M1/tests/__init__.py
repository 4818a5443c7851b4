"""The tests of the example program."""
