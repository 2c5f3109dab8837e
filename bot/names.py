"""When two spellings name one player."""

import unicodedata


def folded(name: str | None) -> str:
    """The same for names that differ only in letter case, in how an accent is encoded, or in spaces around them."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", (name or "").strip()).casefold())
