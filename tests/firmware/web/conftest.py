from tests.discord import channel
from tests.phones import served

__all__ = ["channel", "served"]
