"""Facts over time, and the links between rooms and between names."""
