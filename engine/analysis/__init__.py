"""Measuring and describing a partition."""
