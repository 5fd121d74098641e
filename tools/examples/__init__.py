"""One function for each example workbook. `tools/make_examples.py` calls them all."""
