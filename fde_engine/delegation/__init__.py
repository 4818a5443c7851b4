"""Tasks and reviews that go to other agents over the coord bus, and the work that comes back."""
