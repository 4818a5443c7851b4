"""One engagement, opened in a store: reading it, recording facts, and keeping its views and mirror current."""
