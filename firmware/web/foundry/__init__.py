"""Foundry VTT: the module that runs in a player's browser, and the routes that it calls."""
