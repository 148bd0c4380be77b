"""From the inbox to drawers."""
