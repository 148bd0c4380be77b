"""The embedder, and the optional language model."""
