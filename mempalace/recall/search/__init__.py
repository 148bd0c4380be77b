"""Search: candidates, one ranking, hits and a verdict."""
