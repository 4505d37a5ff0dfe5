"""How well a recogniser did: on cut clips and photos, on boxes, and on continuous footage."""
