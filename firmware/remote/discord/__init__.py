"""Rolls as messages in a Discord channel, through a webhook."""
