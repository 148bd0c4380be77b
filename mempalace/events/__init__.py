"""The event log that agents share: its tasks, waiting on it, and replicating it."""
