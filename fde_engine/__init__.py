"""Take a business plan, deck or idea to working software.

The command line is the interface. Every module in this package is internal and may change.
"""

__version__ = "0.2.0"
__all__ = ["__version__"]
