"""Where things lie and which way is up: crops, directions and the level. No network runs here."""
