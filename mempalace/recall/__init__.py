"""Finding what was said: dates, candidates, ranking, history, verdicts and wake-up."""
