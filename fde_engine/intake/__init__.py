"""Extraction of text from source material."""
