"""What is known of the weights before any question is seen: a rough value for some, a sign for many."""

from __future__ import annotations

import re

COMMON_SENSE = {
    "left content": -2.0,
    "left time": -6.0,
    "left title|rare": -2.0,
    "left title|known": -2.0,
    "left pronoun": -2.0,
    "shape exact": 1.5,
    "shape alike": -2.0,
    "loose": -2.0,
    "own name": 1.0,
    "taught": 3.0,
    "has role": 1.0,
    "lacks role|open": -2.0,
    "unspoken": -1.5,
    "unspoken derived": -1.5,
    "unspoken though worded": -1.5,
    "left name that is spelled out": -1.5,
    "pronoun is the answer": 0.5,
    "pronoun keeps its role": 0.5,
    "pronoun he is a person>0.3": 1.0,
    "pronoun it is a person>0.6": -1.0,
    "bare": -1.0,
    "bare unspoken": -2.0,
    "narrow": -1.0,
    "head names": 1.0,
    "head unasked": -3.0,
    "head outside the main clause": -2.0,
    "left grammar": -2.0,
    "name of grammar": -3.0,
    "inside exact": -3.0,
    "inside whole": -1.0,
    "missing number": -1.0,
    "against grammar": -1.0,
    "against grammar|True": -1.0,
    "crosses": -2.0,
    "anchor outside": -2.0,
    "main inside|False": -2.0,
    "unlinked": -2.0,
    "part unsaid": -1.0,
    "more of the name": 0.5,
    "suits own synonym": 0.5,
    "left time that": -1.0,
    "one of many editions": -1.0,
    "part unsaid that others lack": -0.7,
    "sense without end": -1.0,
    "name used twice": -1.5,
    "link successor|succeed|anchor does False": 1.0,
    "link predecessor|succeed|anchor does True": 1.0,
    "kind taken for a name": -2.0,
    "answer count|number": -1.5,
    "answer occurrences|number": -1.5,
    "all of the name|loose": 1.5,
    "head noun only": -1.5,
    "repeats the last": -3.0,
    "pass": 4.0,
    "pass condition": 2.0,
    "pass verb": 1.0,
    "pass role near": 1.5,
    "pass role far": -3.0,
    "pass asks True": 1.0,
    "pass inside": -5.0,
    "pass asks itself": 0.5,
    "pass names its column": 1.5,
    "rarity>30": -0.3,
    "rarity>100": -0.3,
    "rarity>300": -0.3,
    "rarity>1000": -0.3,
}
"""Enough common sense for the first search to find right readings."""

_OF_A_WORD = r"(?:(?:capital )?suits |target \w+\||each |counted |extreme )?"
_FOR = re.compile(
    r"exact word|same spelling|name share|standing|sense>|name said|role share|derived fits|particle beside"
    r"|stray>|stray synonym|meaning>|lacks role overlap|lacks role likeness|more of the name|family size"
    r"|pronoun keeps|pronoun he is a person"
    rf"|{_OF_A_WORD}(?:like name|like concept|own word|own synonym|kind>|kind parent|in names|called so)"
)
_AGAINST = re.compile(
    r"missing|rivals|inside|beside|part unsaid(?!\|)|gist nearer|rarity|sense outdone|against grammar|crosses"
    r"|left cue|left grammar|left name|left part|left time|one of many|name used twice|inner skips [12]"
    rf"|unspoken though|{_OF_A_WORD}(?:like another|another's word)"
)


def sign(signal: str) -> int:
    """1 for a signal that can only speak for a reading, -1 for one that can only speak against, else 0.

    Left free, such weights take the wrong sign to fit the quirks of the training graphs.
    """
    return 1 if _FOR.match(signal) else -1 if _AGAINST.match(signal) else 0
