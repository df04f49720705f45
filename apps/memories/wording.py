import hashlib
import textwrap
import unicodedata

TITLE_CHARS = 80


def digest(text: str) -> str:
    """Equal for texts that differ only in spacing, letter case or a closing full stop."""
    folded = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".。")
    return hashlib.blake2b(folded.encode(), digest_size=16).hexdigest()


def title_for(text: str) -> str:
    opening = text.strip().partition("\n")[0][: 4 * TITLE_CHARS].rstrip(".。")
    title = textwrap.shorten(opening, TITLE_CHARS, placeholder="…")
    return title if title.strip("…") else (opening or text.strip())[:TITLE_CHARS]
