"""Water types from the major ions, and sites that were sampled more than once."""
