STOCK = "date,product,left\n2024-01-31,Bolt,5\n2024-01-31,Nut,9\n2024-02-29,Bolt,3\n2024-02-29,Nut,12\n"


def test_an_edited_schema_is_stored(cli, tmp_path):
    source, edited, index = tmp_path / "shelves.csv", tmp_path / "schema.toml", tmp_path / "index"
    source.write_text(STOCK)
    built = cli("index", source, "--out", index)
    assert "4 rows, one or more for each product, dated by date." in built.out + built.err
    edited.write_text(cli("schema", index).out.replace('"measure"', '"measure", over_time = "level"'))
    assert cli("index", source, "--out", index, "--schema", edited).code == 0
    [table] = cli("schema", index, "--json").json
    assert (table["key"], table["columns"][-1]["over_time"]) == (["product"], "level")


def test_facts_have_no_schema(cli, islands):
    ran = cli("schema", islands, "--json")
    assert (ran.json, "has no tables" in ran.err) == ([], True)
