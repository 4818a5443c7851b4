"""Code that is copied out and runs inside a command's own Python and Node processes.

It only listens: it must never print, raise or change what the process does. It cannot import the engine.
"""
