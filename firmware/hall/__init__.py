"""The board of a hall of towers: it listens to the broker, keeps one merged log, and serves a page."""
