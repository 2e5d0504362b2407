"""Sends the roll log's public rolls to other services."""
