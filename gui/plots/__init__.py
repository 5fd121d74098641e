"""The plots, one in each file, and the widgets that show and save them. Begin with figure.py."""
