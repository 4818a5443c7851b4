"""What a product can be built on. Each platform is one folder here."""
