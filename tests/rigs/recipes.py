"""The manual's recipes, as they are printed."""

import re
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text()


def recipe(title):
    """The code blocks under a heading."""
    section = re.search(rf"(?ms)^#+ {title}\n(.*?)(?=^## |\Z)", PAGE)[1]
    return re.findall(r"(?s)```\w+\n(.*?)```", section)


APPLIANCES = recipe("Recipes")[0]
