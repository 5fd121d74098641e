"""The listings, by subject. `registry.py` says where each is shown."""
