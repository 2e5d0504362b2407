"""Words for a terminal, and for counts and mistyped names. Light enough for the quickest command."""
