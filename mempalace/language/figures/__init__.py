"""Reading the values that sentences give to things. `recall/history/` answers from them."""
