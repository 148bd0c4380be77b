"""Tunnels between rooms, and hallways between names."""
