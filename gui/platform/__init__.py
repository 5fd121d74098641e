"""What differs between systems: preferences, fonts and colors, file dialogs, shortcuts."""
