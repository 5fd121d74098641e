"""The plots, and the widgets that show and save them. Begin with figure.py."""
