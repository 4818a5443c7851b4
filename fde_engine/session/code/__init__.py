"""The engagement's code: the user's repo and its branches, and the copy that the journal holds."""
