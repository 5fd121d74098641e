"""From a block's raw columns to their values and roles."""
