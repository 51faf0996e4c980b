import pytest

from indices.errors import InputError
from indices.tables.editing import to_toml

TABLES = {
    "staff": """
        id,name,"pay ""net"" [€]",boss_id,hired,left,review
        1,Ann,"1.200,50",,2019-01-14,2020-01-14,01/02/2021
        2,Bob,tbc,1,2020-01-14,2021-03-15,03/04/2021
        3,Cy,900,1,2021-03-15,2022-05-16,05/07/2021
        4,Di,950,1,2022-05-16,,05/07/2021
    """,
    "towns.2024": "town,2019,2020\nOslo,5 kg,7 kg\nLima,800 g,1 kg",
}


def test_a_printed_schema_gives_the_same_tables(typed):
    first = typed(**TABLES)
    again = typed(to_toml([table.schema for table in first.values()]), **TABLES)
    for name, table in first.items():
        assert (again[name].schema, again[name].encodings) == (table.schema, table.encodings)
        assert again[name].rows.equals(table.rows)


def test_what_is_not_stated_is_inferred_unless_the_schema_is_complete(typed):
    edit = '[Staff]\nnoun = "officer"\ncolumns = [{ name = "Review", day_first = true }]\n'
    table = typed(edit, **TABLES)["staff"]
    assert (table.schema.noun, table.schema.key, table.schema.start) == ("officer", ("id",), "hired")
    assert str(table.rows["value6"][0]) == "2021-02-01"
    found = typed(edit + "complete = true", **TABLES)["staff"].schema
    assert (found.key, found.start, found.foreign_keys) == ((), None, ())


def test_a_foreign_key_refers_to_the_key_by_default(typed):
    edit = '[staff]\nforeign_keys = [{ columns = "name", table = "towns.2024" }]'
    assert typed(edit, **TABLES)["staff"].schema.foreign_keys[0].references == ("town",)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ("key = ", "is not TOML"),
        ("[staf]", "no table 'staf'. Did you mean 'staff'"),
        ("[STAFF]", "listed twice"),
        ('lable = "name"', "no field 'lable'. Did you mean 'label'"),
        ('key = "nme"', "no column 'nme'. Did you mean 'name'"),
        ('unit = "kg"', "unit is a column's field"),
        ('label = [""]', "no column ''"),
        ('noun = ""', "noun is empty"),
        ('key = "id"\nignore = "id"', "in both key and ignore"),
        ('time = "name"', "'name' does not hold times: it has 'Ann'"),
        ('time = "hired"\nend = "left"', "not both"),
        ('start = "left"\nend = "hired"', "Swap the two"),
        ('succession = ["name"]', "list of lists"),
        ("participants = { side = [] }", "has no columns"),
        ('foreign_keys = [{ columns = "id", table = "units" }]', "no table 'units'"),
        ('columns = [{ name = "name", role = "measure" }]', "does not hold numbers"),
        ('columns = [{ name = "id", type = "text", role = "measure" }]', "Change one of the two"),
        ('columns = [{ name = "id", over_time = "stock" }]', "should be 'flow' or 'level'"),
        ('columns = [{ name = "id", unit_column = "id" }]', "its own unit_column"),
        ('columns = [{ name = "id" }, { name = "ID" }]', "listed twice"),
    ],
)
def test_a_bad_edit_is_named(typed, edit, cause):
    with pytest.raises(InputError, match=f"schema.toml.*{cause}"):
        typed(f"[staff]\n{edit}", **TABLES)
