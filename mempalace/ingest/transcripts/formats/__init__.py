"""One module a format. A new one is found here by itself: give it `NAME`, `recognises` and `turns`."""
