"""The panel of settings on the left side of the window."""
