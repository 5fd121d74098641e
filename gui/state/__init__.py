"""The window's state, its undo history, and the jobs that change it. There are no widgets here."""
