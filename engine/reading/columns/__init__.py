"""From raw columns to their values and roles."""
