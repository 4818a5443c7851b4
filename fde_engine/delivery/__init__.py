"""What `deliver` hands over: the code, its runbook and the pack, and the push to the client's remote."""
