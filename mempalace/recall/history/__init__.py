"""Answering from values that changed. `language/figures/` reads them."""
