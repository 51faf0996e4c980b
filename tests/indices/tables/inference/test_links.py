import pytest

CUSTOMERS = "id,name\n1,Ann\n2,Bob\n3,Cy\n4,Di"


def links(tables):
    return {
        (name, *link.columns, link.table, *link.references)
        for name, table in tables.items()
        for link in table.schema.foreign_keys
    }


def orders(heading, values=(1, 1, 3, 2)):
    return [("id", heading), *enumerate(values, 1)]


@pytest.mark.parametrize(
    "heading", ["customer_id", "CustomerID", "cust no", "customer", "billing_customer_id"]
)
def test_a_heading_names_the_table(typed, heading):
    found = typed(orders=orders(heading), customers=CUSTOMERS)
    assert links(found) == {("orders", heading, "customers", "id")}
    assert found["orders"].schema.column(heading).role == "identifier"


@pytest.mark.parametrize("heading", ["quantity", "customers", "number of customers", "total customers"])
def test_a_count_is_no_key(typed, heading):
    found = typed(orders=orders(heading), customers=CUSTOMERS)
    assert (links(found), found["orders"].schema.column(heading).role) == (set(), "measure")


def test_values_alone_must_be_more_than_chance(typed):
    def found(ids, values):
        sites = [("id", "name"), *((id, f"Site {id}") for id in ids)]
        return links(typed(orders=orders("origin", values), sites=sites))

    scattered = [at * at * 7 + 3 for at in range(1, 30)]
    assert found(scattered, scattered[2:12] * 2) == {("orders", "origin", "sites", "id")}
    assert not found([*range(1, 300), 90_000], [at * 13 for at in range(1, 20)] * 2)
    assert not found(range(1000, 30_000, 1000), [at * 1000 for at in range(3, 20)] * 2)


def test_a_short_id_is_known_by_the_table_that_it_numbers(typed):
    found = typed(shifts="eid,hours\n3,8\n3,6\n9,8", employees="eid,name\n3,Ann\n5,Bob\n9,Cy")
    assert links(found) == {("shifts", "eid", "employees", "eid")}


def test_a_table_of_details_refers_to_its_things_and_not_back(typed):
    found = typed(ship_details="ship_id,tons\n1,500\n2,70", ships="ship_id,name\n1,Tern\n2,Gull")
    assert links(found) == {("ship_details", "ship_id", "ships", "ship_id")}


def test_a_table_may_refer_to_itself(typed):
    found = typed(staff="id,name,reports_to\n1,Ann,\n2,Bob,1\n3,Cy,1")
    assert links(found) == {("staff", "reports_to", "staff", "id")}


def test_a_name_takes_the_spelling_of_its_target(typed):
    found = typed(
        orders=orders("supplier", ["ACME", "Oro", "Muller", "Zed"]),
        suppliers="name,city\nAcme,Oslo\nOro,Lima\nMüller,Bonn",
    )["orders"]
    assert found.rows["value1"].to_list() == ["Acme", "Oro", "Müller", "Zed"]
    assert found.rows["written1"].to_list() == ["ACME", None, "Muller", None]
    assert "1 row has a value that suppliers lacks, such as 'Zed'" in found.notes[-1]
