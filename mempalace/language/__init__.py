"""Reading text by rule: terms, dates, names and values. Pure functions, used both to file and to recall."""
