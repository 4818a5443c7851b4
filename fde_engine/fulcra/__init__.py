"""Talking to Fulcra: the login, the HTTP client, and its APIs for files, records and data types."""
