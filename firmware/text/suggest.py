"""Help with a mistyped name."""

from collections.abc import Collection


def choices(wrong: str, names: Collection[str]) -> str:
    """The likeliest of `names`, and all of them."""
    from difflib import get_close_matches

    guess = get_close_matches(wrong.lower(), list(names), 1)
    return (f"Did you mean {guess[0]}? " if guess else "") + f"Allowed: {', '.join(names)}"
