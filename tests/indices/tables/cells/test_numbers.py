import pytest

from tests.indices.tables.loading import typed, values_of


@pytest.mark.parametrize(
    ("heading", "cells", "values", "unit"),
    [
        ("crowd", "63,198|950|1,200", "63198|950|1200", None),
        ("cost", "1.234,50|12,5|1 000", "1234.5|12.5|1000", None),
        ("cost", "1,50,000|1'200|7", "150000|1200|7", None),
        ("profit", "$1,200.50|($300.00)|-$50|$(4.25)|$ -", "1200.5|-300|-50|-4.25|0", "$"),
        ("amount", "1.250,00-|300,00|12,-", "-1250|300|12", None),
        ("amount", "500.00 Dr|20.00 Cr", "-500|20", None),
        ("pay", "10|..|tbc|30|NA|20", "10||?|30||20", None),
        ("pay", "10[1]|20*|30¹|40 (est.)", "10|20|30|40", None),
        ("2020", "4.8|6.0 b|3.7 bu|:", "4.8|6|3.7|", None),
        ("cases", "12|<5|33|[x]", "12|?|33|?", None),
        ("depth", "3.5|-999|4|-999", "3.5|?|4|?", None),
        ("amount", "3.5|-99.99|4|-99.99", "3.5|-99.99|4|-99.99", None),
        ("Rank", "1st|T2|=2|#4", "1|2|2|4", None),
        ("hour", "01|09|23", "1|9|23", None),
        ("weight", "5 kg|900 g|12 kg", "5|0.9|12", "kg"),
        ("weight", "5 kg|900 g|12 kg|7", "5|0.9|12|?", "kg"),
        ("heat", "20°C|68°F|25°C", "20|20|25", "°C"),
        ("height", "5'10\"|6 ft 2 in (1.88 m)", "70|74", "in"),
        ("height", "4.52m|3m", "4.52|3", "m"),
        ("viewers", "4.52m|3m", "4520000|3000000", None),
        ("gross", "$1.5 million|$200k", "1500000|200000", "$"),
        ("Revenue (USD)", "$5|$6", "5|6", "USD"),
        ("Cost ($m)", "5|6.5", "5|6.5", "million $"),
        ("GDP (constant 2015 US$)", "5|6", "5|6", "US$"),
        ("Height ft (m)", "404 (123)|390 (119)", "404|390", "ft"),
        ("Height in meters (ft)", "12 m (40 ft)|21 m (69 ft)", "12|21", "m"),
        ("Depth m (ft)", "10 (33)|20 (66)", "10|20", "m"),
        ("People (thousands)", "120 (2010)|130 (2011)", "120|130", "thousand"),
        ("Revenue (Thou. PLN)", "5|6", "5|6", "thousand PLN"),
        ("Cost ('000 USD)", "5|6", "5|6", "thousand USD"),
        ("Cost (£,000)", "5|6", "5|6", "thousand £"),
        ("Arrivals (x 1000)", "5|6", "5|6", "thousand"),
        ("Sales (€ mio)", "5|6", "5|6", "million €"),
        ("Births (per 1000)", "5|6", "5|6", None),
        ("Cases (per 100,000)", "5|6", "5|6", None),
        ("pack", "5 kg|900 g|1 kg|2 l", "5 kg|0.9 kg|1 kg|2 l", None),
        ("deal", "€5|7 EUR|€6|£3", "5 €|7 €|6 €|3 £", None),
        ("pay", "10|——|30", "10||30", None),
        ("Goal(s)", "2|3", "2|3", None),
        ("rate", "5%|6%|0.07|8", "5|6|?|8", "%"),
        ("deal", "$100|€200", "100 $|200 €", None),
        ("runtime", "1h 30m|2h|1h 5m|1 day, 2:00:00", "5400|7200|3900|93600", "s"),
        ("lap", "1:02.5|59.1", "62.5|59.1", "s"),
        ("sqft", "1850|1920|2000|1800|1990", "1850|1920|2000|1800|1990", None),
    ],
)
def test_numbers_are_read_as_people_write_them(heading, cells, values, unit):
    table = typed({heading: cells})
    column = table.schema.columns[0]
    assert (column.type, values_of(table), column.unit) == ("number", values, unit)


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("phone", "4712345678|4712345679"),
        ("Mobile", "9876543210|9876543211"),
        ("reach", "+4712345678|+4712345679"),
        ("version", "1.10|1.1"),
        ("Build", "1.10|1.1"),
        ("area", "02134|2134"),
        ("user", "76561198000000961|11679230632388718523"),
        ("tariff code", "8471.30|8471.3"),
        ("part no", "1E5|2E3"),
        ("host", "192.168.100.200|172.160.100.101"),
        ("room", "12|12A|13|14|15|16|17|18"),
        ("score", "2-1|3-0"),
        ("children", "0|1|2|3+"),
    ],
)
def test_codes_stay_as_they_are_written(heading, cells):
    table = typed({heading: cells})
    assert (table.schema.columns[0].type, values_of(table)) == ("text", cells)


def test_an_open_decimal_mark_blocks_its_column_until_something_settles_it():
    (encoding,) = typed({"size": "1.234|2.345"}, ";").encodings
    assert "--decimal-comma" in encoding.ambiguity
    assert values_of(typed({"size": "1.234|2.345"}, ";", decimal_comma=True)) == "1234|2345"
    assert values_of(typed({"size": "1.234|2.345", "fee": "1,5|2"}, ";")) == "1234|2345"


def test_a_stray_stays_visible():
    table = typed({"pay": "10|tbc|30"})
    assert table.rows["written0"].to_list() == [None, "tbc", None]
    assert table.notes == ("'pay': 1 cell is not a number, and kept as written: 'tbc'",)


def test_a_long_column_is_read_like_a_short_one():
    table = typed({"fee": "|".join(["$1,200.50", "($3)", "..", "tbc"] * 300 + ["$7"])})
    assert values_of(table) == "|".join(["1200.5", "-3", "", "?"] * 300 + ["7"])
