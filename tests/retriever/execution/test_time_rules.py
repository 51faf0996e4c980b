import pytest

MILL = '(facts _ "leads" "Mill")'
FORGE = '(facts _ "leads" "Forge")'
FAIR = '(facts _ "visits" "Fair")'


def led(name):
    return f'(facts "{name}" "leads" _)'


def visited(name):
    return f'(facts "{name}" "visits" "Fair")'


WHO = {
    "during is overlap": (f'(during {MILL} "2005")', ["Ada", "Bo"]),
    "a handover day is the successor's": (f'(during {MILL} "2005-03-04")', ["Bo"]),
    "its month is of both": (f'(during {MILL} "2005-03")', ["Ada", "Bo"]),
    "a last day without a successor is kept": (f'(during {MILL} "2013-06-01")', ["Bo"]),
    "those who hand over do not overlap": (f"(during {MILL} (when {led('Ada')}))", []),
    "a coarse start covers its period": (f'(during {MILL} "2007-01-02")', ["Bo", "Cy"]),
    "ongoing lasts through as_of": (f"(during {MILL} (now))", ["Di"]),
    "ongoing lasts no longer": (f'(during {MILL} "2024-02-02")', []),
    "unknown end covers its start": (f'(during {FORGE} "1990-12")', ["Eli"]),
    "unknown end covers no more": (f'(during {FORGE} "1991")', []),
    "unknown start covers its end": (f'(during {FORGE} (range _ "1989"))', ["Fay"]),
    "unknown start is never after": (f'(after {FORGE} "1900")', ["Eli"]),
    "unknown start is before by its end": (f'(before {FORGE} "1986")', ["Fay"]),
    "unknown start is never first": (f"(first {FORGE})", ["Eli"]),
    "undated answers without a time": (FORGE, ["Eli", "Fay", "Gus"]),
    "undated passes no test": (f"(during {FORGE} (range _ _))", ["Eli", "Fay"]),
    "starts-in tests one end": (f'(starts-in {MILL} "2005")', ["Bo"]),
    "ends-in tests the other": (f'(ends-in {MILL} "2005")', ["Ada"]),
    "ongoing never ends": (f'(ends-in {MILL} (range "2014" _))', []),
    "a point event ends at its time": (f'(ends-in {FAIR} "2014")', ["Eli"]),
    "before a date is strict": (f'(before {FAIR} "2010-05-20")', ["Ada", "Bo"]),
    "after a month is after all of it": (f'(after {FAIR} "2010-05")', ["Ada", "Eli"]),
    "after an event is strict": (f"(first (after {FAIR} (when {visited('Bo')})))", ["Cy", "Di"]),
    "an anchor is not its own answer": (f"(after {FAIR} (when {visited('Ada')}))", ["Cy", "Di", "Eli"]),
    "nor through coarse": (f"(during {FAIR} (coarse month (when {visited('Cy')})))", ["Ada", "Bo", "Di"]),
    "but through shift": (f"(during {FAIR} (shift (when {visited('Ada')}) 32 day))", ["Ada"]),
    "a handover on the same day": (f"(first (after {MILL} (when {led('Ada')})))", ["Bo"]),
    "a handover at the coarser precision": (f"(first (after {MILL} (when {led('Bo')})))", ["Cy"]),
    "after an end is strict": (f"(first (after {MILL} (end {led('Ada')})))", ["Cy"]),
    "after an ongoing interval": (f'(after {FAIR} (when (facts "Cy" "married" _)))', []),
    "another occurrence": (f"(after {MILL} (when (last {led('Bo')})))", ["Di"]),
    "successor": (f"(first (after {MILL} (start {led('Cy')})))", ["Bo"]),
    "predecessor": (f"(last (before {MILL} (start {led('Di')})))", ["Bo"]),
    "no anchor, no answer": (f"(before {MILL} (when {visited('Gus')}))", []),
    "a range includes both ends": (f'(during {FAIR} (range "2010-05-20" "2010-06"))', ["Cy", "Di", "Ada"]),
    "a backward range is empty": (f'(during {MILL} (range "2004" "2002"))', []),
    "ties all come": (f"(first {FAIR})", ["Ada", "Bo"]),
    "nth counts facts": (f"(nth {FAIR} 3)", ["Cy", "Di"]),
    "nth from the end": (f"(nth {MILL} -3)", ["Cy"]),
    "years before 1": ('(during (facts _ "leads" _) "0000")', ["Hal"]),
    "longest is of single stints": (f'(longest (before {MILL} "2020"))', ["Ada"]),
    "a time as a value": ('(where (facts _ "founded" _) < "1900")', ["Mill"]),
    "a value as a time": ('(last (dated (facts _ "founded" _)))', ["Forge"]),
    "a linked anchor is dropped both ways": (
        '(during (facts _ "married" _) (when (linked "Ada" "married" "Cy")))',
        [],
    ),
}

VALUES = {
    f"(when {led('Bo')})": ["2005-03-04/2007-03-04", "2010-06-01/2013-06-01"],
    f"(when {FORGE})": ["../1985", "1990/.."],
    f"(coarse year (when {FAIR}))": ["2010", "2014"],
    f"(end {led('Di')})": [],
    '(shift "2020-01-31" 1 month)': ["2020-02-29"],
    f"(duration {led('Ada')} year)": ["3"],
    f"(duration {led('Bo')} year)": ["5"],
    f"(duration {led('Di')})": ["1461"],
    f"(duration {led('Hal')} year)": ["57"],
    f"(duration {FORGE})": [],
    f"(duration {FAIR})": [],
    f"(gap (when {visited('Eli')}) (when {visited('Ada')}) year)": ["4"],
    f"(keys (top (group {MILL} subject duration)))": ["Bo"],
    f"(periods (top (group {FAIR} month count)))": ["2010-05"],
    f'(count (during {FAIR} "1999"))': ["0"],
    f'(exists (during {FAIR} "1999"))': ["no"],
    f'(exists (during {FORGE} "1999"))': [],
    f'(not (exists (during {FORGE} "1999")))': [],
    f'(count (during {FORGE} "1999"))': [],
    f'(exists (during {led("Eli")} "1989"))': ["no"],
    f'(count (during {led("Fay")} "1986"))': ["0"],
    '(duration (facts "Bo" ("leads" "married") _) year)': ["12"],
    f"(periods (bottom (group {FAIR} year count)))": ["2011", "2012", "2013"],
    f'(group (during {FAIR} (range "2013" "2015")) year count)': ["2013", "2014", "2015"],
    f'(group (during {FAIR} (range "2014" "2099")) decade count)': ["201X", "202X"],
    '(group (during (facts _ "output" _) (range "2018" _)) year sum)': ["2019", "2020"],
    f"(compare (duration {FAIR}) > 1)": [],
    '(sum (facts "Mill" "output" _))': ["0.3"],
    '(count (linked _ "married" _))': ["2"],
    '(objects (linked "Ada" "married" _))': ["Bo", "Cy"],
    '(keys (top (group (linked _ "married" _) subject count)))': ["Ada"],
    '(objects (facts (subjects (facts _ "winner" "Ada")) "venue" _))': ["Vale"],
    '(objects (lowest (linked _ "founded" _)))': ["1890-05-02"],
    '(count (or (facts _ "married" _) (linked "Bo" "married" _)))': ["2"],
    '(of-type "Maker")': ["Ada"],
}


@pytest.mark.parametrize(("facts", "expected"), WHO.values(), ids=WHO)
def test_who(run, facts, expected):
    assert run(f"(subjects {facts})").answers == expected


@pytest.mark.parametrize(("plan", "expected"), VALUES.items())
def test_values(run, plan, expected):
    assert run(plan).answers == expected
