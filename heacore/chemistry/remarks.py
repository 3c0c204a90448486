"""What people write beside a formula about its state, such as "(annealed)" or "-SPS"."""

import re

# The first that matches wins, so an alloy that was cast, rolled and annealed is wrought.
ROUTES = {
    "powder": r"powder|sinter|\b(?:pm|p/m|sps|ma|bm)\b|mechanical(?:ly)? alloy|ball.?mill",
    "wrought": r"wrought|roll|forg|extru|swag|drawn|torsion|recrystalli|\b(?:cr|hr|cw|hpt|ecap)\b",
    "annealed": r"anneal|homogeni|heat.?treat|solution.?(?:treat|i[sz]ed)|\b(?:a|h|ht|hip|aged|age?ing)\b",
    "cast": r"cast|arc.?melt|induction|\b(?:ac|vam|aam|vim)\b",
}
_WORD = (
    r"(?i:(?:(?:as|cold|hot|arc|drop|heat|solution|thin|water|spark plasma)[ _-]?)?"
    r"(?:cast|melted|anneal|homogeni|roll|forg|extru|swag|recrystalli|wrought|sinter|powder|aged|age?ing"
    r"|treat|quench|built|printed|received|worked|coating|film|ribbon)[a-z]*)"
)
_ABBREVIATION = r"(?:AC|CR|HR|CW|HT|WQ|HIP|HPT|ECAP|SPS|PM|MA|SLM|LPBF|DED|FCC|BCC|HCP)(?![A-Za-z])"
_AFTER = re.compile(rf"[\s,_/:(\[–-]+(?P<remark>(?:{_WORD}|(?P<short>{_ABBREVIATION}))[^()\[\]]*)[)\]]?\s*$")
_BEFORE = re.compile(rf"\s*(?P<remark>{_WORD})[\s:_-]+")
_CHANGES_THE_ALLOY = re.compile(r"(?i:dop|add|with|ppm|wt|at\.? ?%)|[A-Z][a-z][\d.]*[A-Z]|\+ ?\d")


def split_remark(text: str) -> tuple[str, str]:
    """Return a formula, and the remark that stood before or after it."""
    if match := _BEFORE.match(text):
        return text[match.end() :], match["remark"]
    if re.fullmatch(_WORD, text):  # Not arsenic, for "As-cast".
        return text, ""
    if not (match := _AFTER.search(text)) or _CHANGES_THE_ALLOY.search(match["remark"]):
        return text, ""
    formula = text[: match.start()]
    if match["short"] and formula.isupper():  # In CO-CR, CR is an element.
        return text, ""
    return formula, match["remark"].strip()


def route_in(words: str) -> str | None:
    words = words.lower().replace("_", " ")
    return next((route for route, pattern in ROUTES.items() if re.search(pattern, words)), None)


def route_of(formula: str) -> str | None:
    """Return the processing route that a formula's remark states."""
    remark = "" if formula.replace(".", "").isalnum() else split_remark(formula)[1]
    return route_in(remark) if remark else None
