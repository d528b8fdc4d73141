"""Turns what people type, paste and save into clean text. Every reader starts here."""

import json
import re
import unicodedata
from collections.abc import Sequence

from ..errors import NotationError, quoted

LONGEST_RECORD = 16 * 2**20
LONGEST_LINE = 2**20

LINE_BREAK = re.compile("\r\n|[\n\r\x85\u2028\u2029]")

# These are the control codes, the line breaks, what turns text round, and what is no character at all.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_INVISIBLE = "\ufeff\u200b\u200c\u200d\u200e\u200f\u2060\x1a"
_DASHES = "\u00ad\u2010\u2011\u2012\u2013\u2014\u2015\u2212\ufe58\ufe63\uff0d"
_SPACES = "\u00a0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_PLAIN_FORMS = str.maketrans(
    dict.fromkeys(_INVISIBLE)
    | dict.fromkeys(_DASHES, "-")
    | dict.fromkeys(_SPACES, " ")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2018\u2019", "'")
    | {"\u2217": "*"}
)


def plain(text: str) -> str:
    """The text with ordinary spaces, dashes and quotes, and nothing invisible."""
    return text if text.isascii() and "\x1a" not in text else text.translate(_PLAIN_FORMS)


def check_text(text: str, what: str) -> str:
    if not isinstance(text, str):
        raise NotationError(f"{what} must be text, not {quoted(text)}")
    if len(text) > LONGEST_RECORD:
        raise NotationError(f"{what} may be at most {LONGEST_RECORD:,} characters long")
    return text


def clean(text: str, what: str) -> str:
    """A word of notation in its plain lower-case form, without comments or the quotes round it."""
    text = re.sub("#[^\n\r\x85\u2028\u2029]*", "", plain(check_text(text, what)))
    text = unicodedata.normalize("NFKC", text).lower().strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'`" else text


def printable(text: str) -> str:
    """Text that cannot steer a terminal or break a line."""
    return _UNPRINTABLE.sub("\ufffd", text)


def in_quotes(text: str) -> str:
    """As TOML and JSON write a string, with only what must be escaped."""
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def with_names(text: str, names: Sequence[str | None]) -> str:
    """Put each name that there is in place of "player 1", "player 2" and so on."""
    named = dict(zip("1234", names, strict=False))
    return re.sub(r"\b[Pp]layer ([1-4])\b", lambda found: named.get(found[1]) or found[0], text)
