"""From a grid of cells to a block with one heading a column and one row a sample."""
