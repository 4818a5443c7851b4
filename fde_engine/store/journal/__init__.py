"""The journal: immutable events and blobs in a store."""
