"""The viewer: a local page over the same operations as every other front end."""
