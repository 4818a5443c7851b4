"""The web front end: the pages that `serve` gives to those who hold a link."""
