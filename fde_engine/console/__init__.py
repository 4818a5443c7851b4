"""The console of `watch`. Only this package imports Textual."""
