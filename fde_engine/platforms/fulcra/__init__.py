"""Building on Fulcra: its primitives, tenancy, data types and data mode."""
