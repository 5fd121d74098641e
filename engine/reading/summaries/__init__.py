"""Rows that summarize other rows: totals, statistics and limits."""
