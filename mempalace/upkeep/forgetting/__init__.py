"""Erasing for good: finding what goes, showing it, and taking exactly that."""
