"""The hook for Python 3.8 and later, which is copied out as the package `_fde_hook`."""
