"""Taking memories out and bringing them in: exports, pages and the palaces of MemPalace 3.x."""
