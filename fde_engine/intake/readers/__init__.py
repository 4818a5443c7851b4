"""One reader for each kind of file. `intake.extract` chooses among them."""
