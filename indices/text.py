"""Spellings reduced to what matters when comparing them."""

import re
import unicodedata

TYPING_WORDS = {"type", "rdf type", "has type", "a", "is a", "is an", "isa", "instance of", "is instance of"}
SUBCLASS_WORDS = {
    "subclass of",
    "sub class of",
    "rdfs sub class of",
    "is subclass of",
    "subtype of",
    "kind of",
}

CONTROL = "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]"
"""What a terminal would obey, or XML cannot hold. Tabs and line breaks are not among them."""

_ASCII_WORD = re.compile(r"[a-z0-9]+")
_CASE_CHANGE = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# Latin letters that Unicode does not take apart into a letter and an accent.
PLAIN_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
_PLAIN = str.maketrans(PLAIN_LETTERS)
_ACCENTS = re.compile("(?<=[a-z\u0370-\u03ff])[\u0300-\u036f]+")
_FIRST_CYRILLIC = "\u0400"


def fold(text: str) -> str:
    """Lower-case words without punctuation or Latin and Greek accents. Other scripts keep their marks."""
    if text.isascii():
        return " ".join(_ASCII_WORD.findall(text.lower()))
    kept = [" "]
    for character in unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN):
        category = unicodedata.category(character)
        if category[0] in "LN" or (category[0] == "M" and kept[-1] >= _FIRST_CYRILLIC):
            kept.append(character)
        elif category[0] != "M" and category != "Cf":
            kept.append(" ")
    return unicodedata.normalize("NFC", " ".join("".join(kept).split()))


def without_controls(text: str) -> str:
    """With each control character spelled out as JSON spells it."""
    return re.sub(CONTROL, lambda match: f"\\u{ord(match[0]):04x}", text)


def loose(key: str) -> str:
    """Equal for spellings of a relation that differ only in letter case or spacing."""
    return " ".join(unicodedata.normalize("NFKC", key).casefold().replace("_", " ").removesuffix(".").split())


def name_key(name: str) -> str:
    """Equal for names that differ only in case, accents or spacing. Unlike `fold`, it keeps punctuation."""
    if not name.isascii():
        plain = _ACCENTS.sub("", unicodedata.normalize("NFD", name.lower()))
        name = plain.translate(_PLAIN).replace("ß", "ss")
    return " ".join(name.lower().split())


def identifier_name(key: str) -> str:
    """What `<Old_Mill>` or `<http://example.org/Old_Mill>` stands for. Other addresses stay as they are."""
    if key.startswith("<") and key.endswith(">") and len(key) > 2:
        key = key[1:-1]
        if "://" in key:
            key = re.split("[/#]", key.rstrip("/#"))[-1]
    if "://" in key or "@" in key:
        return key
    return " ".join(key.replace("_", " ").split()) or key


def relation_words(name: str) -> str:
    """`wasBornIn` gives "was born in", and `REPORTS_TO` "reports to"."""
    return fold(_CASE_CHANGE.sub(" ", identifier_name(name)))
