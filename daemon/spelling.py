"""When two typed names are the same name."""

import re


def folded(word: str) -> str:
    """A name without the differences that people do not mean: case, spaces and hyphens."""
    return re.sub(r"[\s-]+", "_", word.strip().casefold())
