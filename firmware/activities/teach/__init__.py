"""Teaching the tower a die: at the tray, from photos, and from corrections."""
