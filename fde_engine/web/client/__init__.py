"""The pages behind a client's link."""
