"""One run of `mine`."""
