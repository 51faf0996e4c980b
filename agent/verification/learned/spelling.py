"""How a word differs from the word of a name that it was taken for."""

from __future__ import annotations

from rapidfuzz.distance import OSA, Levenshtein

_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
KEYS_BESIDE = {
    key: "".join(other[max(at - 1, 0) : at + 2] for other in _ROWS[max(row - 1, 0) : row + 2]).replace(
        key, ""
    )
    for row, keys in enumerate(_ROWS)
    for at, key in enumerate(keys)
}
_VOWELS = frozenset("aeiouy")


def difference(written: str, meant: str) -> list[str]:
    """Signals that tell a slip of the keys from another name."""
    edits = OSA.distance(written, meant)
    signals = [f"edits {min(edits, 2)}", f"same first letter {written[0] == meant[0]}"]
    if sorted(written) == sorted(meant):
        return [*signals, "letters swapped"]
    for edit in Levenshtein.editops(meant, written):
        if edit.tag != "replace":
            signals.append(f"letter {edit.tag}")
            continue
        old, new = meant[edit.src_pos], written[edit.dest_pos]
        is_near = new in KEYS_BESIDE.get(old, "")
        signals.append("other vowel" if {old, new} <= _VOWELS else "next key" if is_near else "other letter")
    return signals
