"""Sessions with an agent: what was asked, what was done, and where they stopped. It reads SQLite alone."""
