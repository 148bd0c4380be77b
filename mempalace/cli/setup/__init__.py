"""The steps of `mempalace init`."""
