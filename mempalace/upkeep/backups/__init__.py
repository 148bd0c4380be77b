"""Automatic backups: where they are, when one is made, which are kept, and clearing them after a `forget`."""
