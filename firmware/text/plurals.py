"""Numbers of things, in words."""


def counted(number: int, thing: str, things: str = "") -> str:
    """Such as "1 throw" and "1,200 throws"."""
    return f"{number:,} {thing if number == 1 else things or thing + 's'}"
