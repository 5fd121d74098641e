"""The verdict: how far a result can be trusted, and what would improve it."""
