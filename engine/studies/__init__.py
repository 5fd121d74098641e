"""Longer experiments on a result: stability, comparison, noise test, map of m."""
