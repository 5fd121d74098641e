"""The main window: its menus, bars and dialogs, and the opening and saving of files."""
