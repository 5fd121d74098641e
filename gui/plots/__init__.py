"""Plots: one file each. A `Figure` holds plain values, and draws them on a `Surface`."""
