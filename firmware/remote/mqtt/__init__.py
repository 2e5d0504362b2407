"""Rolls and health on an MQTT broker. docs/hall.md has the topics."""
