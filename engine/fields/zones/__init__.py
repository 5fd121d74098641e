"""Management zones: clusters that hang together on the map."""
