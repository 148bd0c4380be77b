"""Work that agents hand to each other: waiting on the event log, syncing it, and running a task."""
