"""What differs between systems: preferences, fonts and colors, shortcuts."""
