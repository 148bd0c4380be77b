"""The one way in for text: check, mask, cut, derive, store, and derive again."""
