"""Whether a name suggests a door, a gate or a lock. Weak evidence, so it leans toward yes."""

import re

_INNOCENT = r"\b(?:out|in)door|door ?bell|gateway|(?:navi|irri|aggre|dele)gate|\w*[bcf]lock|child ?lock"
# These count inside a word too, because names are run together and many languages make compounds.
_STEMS = (
    *("door", "gate", "garag", "lock", "latch", "opener", "buzzer", "strike", "barrier", "carport", "nuki"),
    *("tür", "tuer", "schloss", "deur", "poort", "dör", "dør", "lås", "portail", "serrure", "puerta", "portón"),
    *("garaj", "cerradura", "cancello", "serratura", "portão", "brama", "drzwi", "garaż", "двер", "ворот", "门", "門"),
)
_WORDS = (
    r"port(?:e|a|ao|on|one|illon|en)|hek|grind|garaz",
    r"(?:haus|wohnungs|eingangs|keller|hof|garten|roll|schiebe|einfahrts?)?t[ou]r(?:(?:oe|o|ö)ffner|antrieb)?",
)
_DOOR = rf"\b(?:\w*(?:{'|'.join(_STEMS)})\w*|{'|'.join(_WORDS)})\b"
_LIGHT = r"\w*(?:lights?|lighting|lamp[es]?|licht|leuchte)\b"
# "Garage ceiling light" is a light. "Garage door and light" and "Hall lights: garage door" are not.
_LIGHT_AT_A_DOOR = rf"(?:{_DOOR} )+(?:(?!and |with |und )\w+ )?{_LIGHT}|\b{_LIGHT}"


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def door_word(name: str) -> str | None:
    """The word that makes it a door. Give each name alone: a light in one says nothing about a door in another."""
    text = re.sub(_INNOCENT, "x", " ".join(words_of(name[:200])))
    found = re.search(_DOOR, re.sub(_LIGHT_AT_A_DOOR, "x", text))
    return found[0] if found else None
