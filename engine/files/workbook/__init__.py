"""The results workbook: described once in `sheets`, and written by `writing`."""
