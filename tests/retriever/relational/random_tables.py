"""Seeded small tables, in which ties, repeats, empty cells and cells that do not fit are common."""

import csv
from dataclasses import dataclass
from fractions import Fraction

from indices.building import BuildOptions, build_index
from indices.time.value import Precision, Time

COLUMNS = {
    "people": {"pid": "id", "name": "text", "town": "text", "credit": "number", "born": "time"},
    "sales": {
        "buyer": "id",
        "sold": "time",
        "item": "text",
        "qty": "number",
        "price": "number",
        "fee": "money",
        "currency": "text",
    },
    "posts": {"holder": "id", "office": "text", "since": "time", "until": "time", "pay": "number"},
    "stocks": {"depot": "text", "counted": "time", "stock": "level"},
}
WORDS = ["Ada", "Bo Lind", "Éva", "ant", "O'Neil"]
NUMBERS = ["0", "1", "2", "3", "0.1", "0.2", "0.3", "-1.5", "12.25"]
_MEANINGS = {
    "people": 'key = "pid"\nlabel = "name"',
    "sales": 'time = "sold"\nforeign_keys = [{columns = "buyer", table = "people", references = "pid"}]',
    "posts": 'start = "since"\nend = "until"\nsuccession = [["office"]]\nopen_end = "OPEN_END"\n'
    'foreign_keys = [{columns = "holder", table = "people", references = "pid"}]',
    "stocks": 'key = "depot"\nkey_repeats = true\ntime = "counted"',
}
_KINDS = {
    "id": 'type = "number", role = "identifier"',
    "text": 'type = "text", role = "category"',
    "time": 'type = "time", role = "time"',
    "number": 'type = "number", role = "measure", over_time = "flow"',
    "level": 'type = "number", role = "measure", over_time = "level"',
    "money": 'type = "number", role = "measure", over_time = "flow", unit_column = "currency"',
}


@dataclass(frozen=True)
class Unfit:
    """A cell such as `tbc`, or `present` for an end."""

    written: str


@dataclass(frozen=True)
class Money:
    amount: Fraction
    currency: str


class RandomTables:
    def __init__(self, rng, year, precisions):
        self.rng, self.open_end = rng, rng.choice(["ongoing", "ongoing", "unknown"])
        self.times = sorted({self._time(year, precisions) for _ in range(9)})
        self.now = Time.of(year + 2, 2, 28)
        self.rows = {
            "people": [self._person(pid) for pid in range(1, 7)],
            "sales": [self._sale() for _ in range(10)],
            "posts": [self._post() for _ in range(9)],
            "stocks": [self._stock(depot, time) for time in rng.sample(self.times, 3) for depot in WORDS[:2]],
        }
        self.rows["sales"] += rng.sample(self.rows["sales"], 2)

    def _time(self, year, precisions):
        pick = self.rng.choice
        day = Time.of(year + self.rng.randrange(4), *pick([(1, 1), (1, 31), (2, 28), (12, 31)]))
        return Time(day.lo + pick([0, 37_861]), Precision.SECOND).coarsen(pick(precisions))

    def _cell(self, values, unfit=0.0):
        chance = self.rng.random()
        return None if chance < 0.12 else Unfit("tbc") if chance > 1 - unfit else self.rng.choice(values)

    def _number(self, texts=NUMBERS):
        return self._cell([Fraction(text) for text in texts], 0.08)

    def _person(self, pid):
        name, town = self.rng.choice(WORDS), self._cell(WORDS[:3])
        return [Fraction(pid), name, town, self._number(), self._cell(self.times)]

    def _sale(self):
        currency = self.rng.choice(["USD", "USD", "EUR"])
        fee = self._cell([Money(Fraction(amount), currency) for amount in (1, 2, 5)])
        buyer, sold = self._cell([Fraction(pid) for pid in (1, 1, 2, 3, 4)]), self._cell(self.times, 0.06)
        return [buyer, sold, self._cell(WORDS[2:]), self._number("123"), self._number(), fee, currency]

    def _post(self):
        at = self.rng.randrange(len(self.times) - 1)
        start, end = self.times[at], self.rng.choice(self.times[at : at + 3])
        ends = [(start, end), (start, None), (start, Unfit("present")), (start, Unfit("unknown"))]
        ends = self.rng.choices([*ends, (None, end), (None, None)], [12, 2, 1, 1, 1, 0.5])[0]
        holder = self._cell([Fraction(pid) for pid in (1, 2, 2, 5)])
        return [holder, self.rng.choice(WORDS[:2]), *ends, self._number()]

    def _stock(self, depot, time):
        return [depot, time, self._number()]

    def index(self, folder):
        (folder / "data").mkdir()
        schema = []
        for name, rows in self.rows.items():
            with (folder / "data" / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(
                    [COLUMNS[name], *([written(cell) for cell in row] for row in rows)]
                )
            columns = ", ".join(f'{{name = "{own}", {_KINDS[kind]}}}' for own, kind in COLUMNS[name].items())
            meaning = _MEANINGS[name].replace("OPEN_END", self.open_end)
            schema.append(f'[{name}]\ncomplete = true\nnoun = "row"\n{meaning}\ncolumns = [{columns}]\n')
        (folder / "schema.toml").write_text("".join(schema), encoding="utf-8")
        return build_index([folder / "data"], folder / "index", BuildOptions(schema=folder / "schema.toml"))


def written(cell):
    match cell:
        case None:
            return ""
        case bool():
            return "yes" if cell else "no"
        case Unfit(text):
            return text
        case Money(amount):
            return written(amount)
        case Fraction() | int():
            return f"{float(cell):.15g}"
    return str(cell)
