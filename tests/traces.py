"""Looking for forgotten words on the disk."""


def holders(folder, *traces):
    """Read by SQLite's own process, a file would lose its locks, so call it with no connection open."""
    held = {path.name: path.read_bytes().lower() for path in folder.rglob("*") if path.is_file()}
    wanted = [trace.encode() if isinstance(trace, str) else trace.lower() for trace in traces]
    return sorted(name for name, data in held.items() if any(trace in data for trace in wanted))
