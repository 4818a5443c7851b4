"""File stores: the protocol and its forms."""
