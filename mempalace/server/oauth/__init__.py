"""OAuth for `mempalace serve`. Nothing here is loaded unless it is configured."""
