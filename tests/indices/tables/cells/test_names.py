from tests.indices.tables.loading import typed, values_of


def test_spellings_of_one_name_are_one_value():
    table = typed({"town": "São Brel|sao brel|SAO  BREL|São Brel|O’Dunn|O'Dunn|O'Dunn"})
    assert values_of(table) == "São Brel|São Brel|São Brel|São Brel|O'Dunn|O'Dunn|O'Dunn"
    assert table.rows["written0"][1] == "sao brel"


def test_ids_keep_spellings_apart():
    assert values_of(typed({"name": "Orion|ORION", "id": "1|2"})) == "Orion|ORION"
    assert values_of(typed({"name": "Orion|ORION", "id": "1|1"})) == "Orion|Orion"


def test_a_marker_of_emptiness_is_no_name_but_namibia_is():
    table = typed({"code": "NA|NO|TD", "town": "NULL|Oslo|NA", "size": "1|NA|3"})
    assert [values_of(table, at) for at in range(3)] == ["NA|NO|TD", "|Oslo|", "1||3"]


def test_times_of_day_sort_as_text():
    assert values_of(typed({"kick-off": "7 pm|9:30 AM|14:00"})) == "19:00|09:30|14:00"


def test_wide_letters_and_spaces_around_punctuation_make_no_other_name():
    assert values_of(typed({"town": "St. Ives|St.Ives|Ｓｔ. Ives|St. Ives"})) == "|".join(["St. Ives"] * 4)


def test_an_accent_tells_two_letters_apart():
    assert values_of(typed({"series": "N|Ñ|N1|Ñ1"})) == "N|Ñ|N1|Ñ1"
