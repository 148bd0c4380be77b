"""Where things stand: the wake-up and the agenda. Both read SQLite alone."""
