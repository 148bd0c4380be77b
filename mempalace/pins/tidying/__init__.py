"""Tidying: a model reads the drawers that none has read, and pins what matters in them."""
