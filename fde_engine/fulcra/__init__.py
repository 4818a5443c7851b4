"""Talking to Fulcra: the login, the HTTP client and the file API."""
