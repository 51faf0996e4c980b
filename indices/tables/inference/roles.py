"""Which columns are identifiers, names, categories and free text."""

from __future__ import annotations

import re
from collections.abc import Sequence

from indices.tables.inference.draft import Draft, Profile
from indices.tables.inference.headings import CODE, NAME, OWN_ID, TIME, abbreviates, vocabulary
from indices.tables.schema import Role

_OTHER_CODES = vocabulary(
    "zip zipcode postcode postal phone telephone tel fax isbn issn sku ean upc ssn iban fips url email"
)
_COUNTING = vocabulary("total average avg mean max min count sum of per")
_ROW_NUMBER = vocabulary("row index idx column unnamed x line")
_RANK = vocabulary("rank ranking position pos place age")
_PLACES = vocabulary("room seat gate platform floor route")
"""In the singular, these number places. In the plural they count them."""
_CLOCK = r"^\d\d:\d\d"
_CODE_SHAPE = r"^([A-Z]{0,6}[-_/.#]?\d[-_/.A-Z\d]*|[\da-fA-F-]{16,}|\S+@\S+|https?://\S+)$"
_MOST_CATEGORIES = 50


def split_short_ids(drafts: Sequence[Draft]) -> None:
    """Where `eid` numbers the rows of `employees`, it is short for "employee id" in every table."""
    spelled = {}
    for draft in drafts:
        first = draft.profiles[0]
        short = re.fullmatch(r"(\w{1,3})(id|no|num)", " ".join(first.words))
        if not short or short[0] in draft.words or not abbreviates((short[1],), draft.words):
            continue
        if first.is_whole_number and first.is_unique and first.values.is_sorted():
            spelled[short[0]] = short.groups()
    for profile in (one for draft in drafts for one in draft.profiles):
        profile.words = tuple(part for word in profile.words for part in spelled.get(word, (word,)))


def infer_roles(draft: Draft) -> None:
    for profile in draft.profiles:
        profile.infer(role=_role(draft, profile))


def has_code_heading(profile: Profile) -> bool:
    """`order number` and `id_customer`, but not `number of orders` or `total number`."""
    words = [word for word in profile.words if not word.isdigit()]
    if not words or (profile.mentions(_COUNTING) and words[-1] not in OWN_ID and words[0] != "id"):
        return False
    is_phrase = words[-2:-1] in (["at"], ["as"])  # weeks at No. 1
    return (words[-1] in CODE and not is_phrase) or words[0] in ("id", "fk")


def is_count_heading(profile: Profile) -> bool:
    """`number of loans`, `total orders` or a plain plural."""
    is_plural = profile.name.lower().endswith("s") and not profile.name.lower().endswith(profile.words[-1:])
    return not has_code_heading(profile) and (profile.mentions(_COUNTING | CODE) or is_plural)


def is_row_number(profile: Profile) -> bool:
    """Whether the column only counts the rows, as a data frame's index does."""
    words = {word for word in profile.words if not word.isdigit()}
    is_id = profile.mentions(OWN_ID | {"code"})
    is_bare = words <= _ROW_NUMBER | CODE and (profile.mentions(_ROW_NUMBER) or not is_id)
    return is_bare and profile.is_whole_number and (profile.mentions(_ROW_NUMBER) or _counts_up(profile))


def _counts_up(profile: Profile) -> bool:
    if len(profile.values) < 3 or profile.distinct_share < 1 or profile.filled_share < 1:
        return False
    return bool((profile.values.diff() == 1).all())


def _role(draft: Draft, profile: Profile) -> Role:
    if profile.column.type == "time":
        return "time"
    if profile.is_text:
        return _text_role(profile)
    if not profile.is_whole_number or profile.column.period:
        return "identifier" if has_code_heading(profile) and profile.mentions(OWN_ID) else "measure"
    if has_code_heading(profile) or (profile.words and profile.words[-1] in _OTHER_CODES):
        return "identifier" if not _is_count(profile) else "measure"
    if profile.name.lower() in _PLACES:
        return "category"
    if profile.name.lower() in TIME | {"weekday", "hour"} - {"time"}:
        return "category"
    return "identifier" if _numbers_the_rows(draft, profile) else "measure"


def _is_count(profile: Profile) -> bool:
    """`number` alone is a count if it repeats, and so is a plural such as `phones`."""
    if profile.words[-1] in _OTHER_CODES:
        return profile.name.lower().endswith("s") and profile.words[-1] != "fips"
    return profile.words in (("number",), ("num",)) and profile.position > 0 and not profile.is_unique


def _numbers_the_rows(draft: Draft, profile: Profile) -> bool:
    if profile.mentions(_RANK):
        return False
    if profile.position > 0:
        return draft.height >= 20 and profile.values[0] in (0, 1) and _counts_up(profile)
    is_named_for_table = bool(draft.words) and profile.words == draft.words[-1:]
    return is_row_number(profile) or _counts_up(profile) or (is_named_for_table and profile.is_unique)


def _text_role(profile: Profile) -> Role:
    """Reading the cells has found the prose, and the codes that would pass for numbers."""
    if profile.encoding.ambiguity or profile.column.role != "category":
        return "text" if profile.encoding.ambiguity else profile.column.role
    cells = profile.distinct.head(200)
    last = profile.words[-1] if profile.words else ""
    # `Team #1` holds names.
    is_worded = "number" in profile.words and cells.str.contains(r"[a-z]{3}").sum() > len(cells) / 2
    if (has_code_heading(profile) and not is_worded) or last in _OTHER_CODES:
        return "identifier"
    is_few = len(profile.distinct) <= _MOST_CATEGORIES and profile.distinct_share <= 0.6
    if last in NAME and not (is_few and last != "name"):
        return "name"
    if is_few or cells.str.contains(_CLOCK).all():
        return "category"
    return "identifier" if cells.str.contains(_CODE_SHAPE).sum() >= 0.95 * len(cells) else "name"
