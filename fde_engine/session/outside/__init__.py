"""Changes that were made to the store's views by something other than the engine."""
