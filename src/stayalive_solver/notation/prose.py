"""Tells prose, such as a title, a date or a name, from text that could change the game.

Prose is kept as a comment. Any other line goes to the reader, which obeys it or refuses it.
"""

import re

from .words import RULES

MOVE = r"r[1-8]c[1-8](?!\d)|[rc][1-8] ?[+-]|[hv][1-8][oi]"
RULES_KEYWORD = r"(?:house[ _-]*)?rules?|variant"
RULE = "|".join([*RULES, "first-slide-[1234]"]).replace("-", "[ _-]*")

_DATE = r"(?<![./])\b\d{1,4}([/.-])\d{1,2}\1\d{1,4}\b(?!/|\.[./\d])"
"""Digits that only look like a date, as part of a grid, are left alone."""
_FIELD_NAME = r"turn|to ?move|players|marbles|hands?|last(?: ?moves?)?|notches|locked"
_NOTATION = re.compile(
    "|".join(
        [
            r"(?<![^\s\"'`])(?=[^\s/]*+/)(?=[1-9ox/]*+[._])[.1-9ox_/]{5,}+(?![^\s\"'`])",  # a grid
            r"^[1-9ox/]*+\.[.1-9ox/]++$",  # one of its rows
            r"\b(?=[1-3/]{7})[1-3]{1,8}/[1-3]{1,8}\b(?!/)",  # six notches or more
            r"(?<!\S)[.1-9ox/]++ [1-3]{1,8}/[1-3]{1,8} [1-4](?!\S)",  # a position, however small
            r"(?<!\S)(?:(?:-|[rc][1-8]\*?),){1,3}(?:-|[rc][1-8]\*?)(?!\S)",  # last moves
            r"[0-9]{20}",  # the course format
            r"\b[xo]{3,}+[,/]",  # patterns
            rf"^(?:board|{RULES_KEYWORD}|moves) ?[:=]",
            rf"^(?:board|rules|moves|unknown|(?:{RULE})(?:\+(?:{RULE}))*+)$",
            r"^(?:board (?!\d)|rules (?![\d-]++$))\S++(?: rules\b.*| moves\b.*)?$",
            rf"^(?:{RULES_KEYWORD}) (?:{RULE})\b",
            rf"\b(?:{RULE}) [1-9ox]*+\.[.1-9ox]++(?!\S)",  # rules, and then a grid of one row
            r"^board (?:travel|classic|mini|unknown) [.1-9ox]",
            rf"^(?:moves )?(?:\d+[.)] ?)?(?:{MOVE})(?![a-z]\d)",
            rf"^(?:{_FIELD_NAME})\W+(?:player ?)?[rc]?\d(?:[\W\d]|[rc]\d| each)*+$",
        ]
    )
)
_MOVE_LIKE = re.compile(
    r"(?<![\w-])(?:[rc]\d++(?![a-z]|-[a-z]\d)|[rc]\d+[+-]?[rc]\d|[hv]\d[oil01])|\b(?:row|col|column|slide|undo)\b"
)
_HANDS = re.compile(r"(?<!\S)\d{1,2}(?:,\d{1,2}){1,3}$")
_OPPONENTS = r"v|vs\.?|versus|against|and|&"
_NAMED_RULES = {
    "snake": re.compile(r"\bsnake\b"),
    "round-lock": re.compile(r"round[ _-]*lock"),
    "first-slide": re.compile(r"first[ _-]*slide|slides? first"),
}
_SNAKE_AS_A_NAME = re.compile(rf"\bsnake(?: \w+)? (?:{_OPPONENTS}) |\b(?:{_OPPONENTS}) snake\b")
_LONGEST = 1000
"""A longer line is no prose. The limit also keeps the patterns above quick."""


def _normal(line: str) -> str:
    return " ".join(re.sub(_DATE, "date", line.lower()).split())


def _is_misspelt_keyword(words: list[str]) -> bool:
    """Such as `bord mini`."""
    if len(words) != 2 or words[1] not in ("travel", "classic", "mini", "unknown"):
        return False
    import difflib  # Few texts get this far.

    return bool(difflib.get_close_matches(words[0], ["board"], cutoff=0.7))


def is_title(line: str) -> bool:
    """Whether a line that stands before a position is prose."""
    if len(line) > _LONGEST:
        return False
    line = _normal(line)
    return not _NOTATION.search(line) and not _is_misspelt_keyword(line.split())


def is_remark(line: str) -> bool:
    """The same for a later line, where a slip for a move or a field is likelier."""
    if not is_title(line):
        return False
    line = _normal(line)
    has_word = any(word.strip("xo") for word in re.findall(r"[^\W\d_]{3,}", line))
    return has_word and not (_MOVE_LIKE.search(line) or _HANDS.search(line) or re.search(r"\bmoves\b", line))


def rules_named(line: str) -> list[str]:
    """The rules that a line of prose speaks of: "snake", "round-lock" or "first-slide"."""
    line = _SNAKE_AS_A_NAME.sub(" ", _normal(line))
    return [rule for rule, pattern in _NAMED_RULES.items() if pattern.search(line)]
