"""The temporal graph: facts, and the names in them."""
