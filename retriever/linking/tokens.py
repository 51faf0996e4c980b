"""A question as tokens. A set of tokens is a bit mask."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache, reduce
from operator import or_
from typing import Literal

from indices.text import fold
from retriever.lexicon.words import FUNCTION_WORDS, lemma, root

_TOKEN = re.compile(
    r"['’](?:s|t|ve|d|re|ll)\b|(?<=s)['’](?=\s)|(?:[^\W_]|[\u0300-\u036f\u0900-\u0dff])+|[^\s_]", re.I
)
_CODE = re.compile(r"[a-z]{1,4}[0-9]{2,}[a-z]?")
_CLITICS = {"'": "'s", "'t": "not", "'ve": "have", "'d": "had", "'re": "are", "'ll": "will"}
_RUN_TOGETHER = {
    "whats": "what",
    "whos": "who",
    "didnt": "not",
    "doesnt": "not",
    "dont": "not",
    "arent": "not",
    "werent": "not",
    "hadnt": "not",
    "isnt": "not",
    "wasnt": "not",
    "hasnt": "not",
    "havent": "not",
    "vs": "against",
    "versus": "against",
    "pls": "please",
    "plz": "please",
    "&": "and",
}

Case = Literal["upper", "title", "initial", "lower", "flat"]


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    start: int
    end: int
    folded: str
    """As it would stand in a folded name; empty for punctuation."""
    word: str
    """In lower case, with contractions spelled out and a slip of the keys put right."""
    case: Case
    """`initial` begins a sentence, and `flat` is in a question whose letter case tells nothing."""
    lemma: str
    root: str
    content: bool

    @property
    def capital(self) -> bool:
        return self.case in ("upper", "title")


def make_token(text: str, start: int, word: str, case: Case) -> Token:
    folded = fold(text)
    content = bool(folded) and (word not in FUNCTION_WORDS or (case == "upper" and len(text) > 1))
    return Token(text, start, start + len(text), folded, word, case, lemma(word), root(word), content)


def is_code(token: Token) -> bool:
    """Whether it is written like a model or part number: letters, then digits."""
    return bool(_CODE.fullmatch(token.folded))


def _word(text: str, following: str) -> str:
    word = text.lower().replace("’", "'")
    if word.startswith("'"):
        return _CLITICS.get(word, word)
    if following.lower() in ("'t", "’t"):
        return {"won": "will", "can": "can"}.get(word, word.removesuffix("n"))
    return _RUN_TOGETHER.get(word) or fold(word) or word


def tokenize(question: str) -> list[Token]:
    pieces = list(_TOKEN.finditer(question))
    texts = [unicodedata.normalize("NFC", piece[0]) for piece in pieces]
    flat = question[1:] == question[1:].lower() or not any(text.islower() for text in texts)
    tokens: list[Token] = []
    for at, (piece, text) in enumerate(zip(pieces, texts, strict=True)):
        case: Case = "lower"
        if flat:
            case = "flat"
        elif text.isupper() and len(text) > 1:
            case = "upper"
        elif text[0].isupper():
            opens = at == 0 or (texts[at - 1] in ".?!" and len(texts[at - 2]) > 2)
            case = "initial" if opens else "title"
        word = _word(text, texts[at + 1] if at + 1 < len(texts) else "")
        if word == "'s" and tokens and tokens[-1].word in ("who", "what", "where", "when", "that", "it"):
            word = "is"
        tokens.append(make_token(piece[0], piece.start(), word, case))
    return tokens


def span(first: int, last: int) -> int:
    """The mask of the tokens from `first` to `last`, both included."""
    return (2 << last) - (1 << first)


@lru_cache(maxsize=20_000)
def positions(mask: int) -> tuple[int, ...]:
    return tuple(at for at in range(mask.bit_length()) if mask >> at & 1)


def mask_of(places: Iterable[int]) -> int:
    return sum(1 << at for at in set(places))


def union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


def first_of(mask: int) -> int:
    return (mask & -mask).bit_length() - 1


def last_of(mask: int) -> int:
    return mask.bit_length() - 1
