import io
import json
import socket
import sqlite3
from urllib.parse import urlsplit

import duckdb
import openpyxl
import pytest

from tests.agent.serve.browser import cells
from tests.agent.serve.graphs import KEY
from tests.agent.serve.running import eventually, serving

ORDERS = "order_id,date,state,sales\n1,2024-01-05,Ohio,10\n2,2024-02-06,Utah,20\n3,2024-02-20,Ohio,5\n"
BY_STATE = '(aggregate (table "orders") (by [state]) (sum [sales]))'
MULTIPART = "multipart/form-data; boundary=edge"
MOST_BYTES = 6_000_000


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("outer") / "library"


@pytest.fixture(scope="module")
def server(folder, guild_folder, tmp_path_factory):
    limits = {"max_upload_bytes": MOST_BYTES, "max_rows": 2, "max_evidence": 1}
    arguments = (f"guild={guild_folder}", "--library", folder)
    with serving(tmp_path_factory.mktemp("home"), *arguments, api_key=KEY, **limits) as running:
        running.headers["Authorization"] = f"Bearer {KEY}"
        yield running


@pytest.fixture(scope="module")
def shop(server):
    built = put(server, "shop", {"orders.csv": ORDERS, "README.md": "Our orders."}).json()
    assert (built["created"], built["added"], built["version"]) == (True, 3, 1)
    assert built["warnings"] == ["In the upload, did not read README.md."]
    lesson = {"model": "shop", "words": "Sales by state", "meaning": BY_STATE, "kind": "question"}
    assert server.post("/v1/teach", json=lesson).json()["taught"][0]["words"] == "Sales by state"


@pytest.fixture
def untouched(folder, server, shop):
    before = listing(folder)
    yield
    eventually(lambda: listing(folder) == before, 30)


def listing(folder):
    return sorted(folder.parent.rglob("*"))


def put(server, name, files, headers=None, **fields):
    parts = [("files", (file, content)) for file, content in files.items()]
    parts += [(field, (None, value)) for field, value in fields.items()]
    return server.put(f"/v1/graphs/{name}", files=parts, headers=headers)


def export_of(server):
    lines = server.post("/v1/ask", json={"model": "shop", "question": "Sales by state", "stream": True})
    shown = json.loads(lines.text.splitlines()[-1])
    return {"model": "shop", "answer": shown["answer"], "version": shown["version"], "as_of": shown["as_of"]}


def refusal(response):
    return response.status_code, response.json()["error"]["code"]


def test_a_newer_file_is_previewed_and_synced_and_the_earlier_version_stays(server, shop, folder):
    def sales(**fields):
        return server.ask("Sales by state", model="shop", **fields)["table"]["rows"]

    newer = {"orders.csv": ORDERS.replace("Utah,20", "Utah,25") + "4,2024-03-01,Iowa,1\n"}
    assert sales() == [["Utah", 20], ["Ohio", 15]]
    before, preview = listing(folder), put(server, "shop", newer, dry_run="true").json()
    assert preview["changes"][0]["text"] == "2: sales from 20 to 25"
    assert (preview["added"], preview["corrected"], listing(folder)) == (1, 1, before)

    *progress, last = map(json.loads, put(server, "shop", newer, stream="true").text.splitlines())
    assert any("stage" in line for line in progress)
    assert last["result"]["version"] == 2
    assert sales() == [["Utah", 25], ["Ohio", 15]]
    assert "Iowa" in server.post("/v1/export", json=export_of(server)).text
    assert sales(known_at=1) == [["Utah", 20], ["Ohio", 15]]
    assert [file.read_text() for file in folder.rglob("orders.csv")] == [newer["orders.csv"]]
    assert put(server, "shop", newer).json()["version"] == 2

    assert put(server, "shop", {}, schema='[orders]\nnoun = "purchase"').json()["version"] == 3
    read = server.get("/v1/schema?model=shop").json()
    assert (read["tables"][0]["noun"], read["stated"]) == ("purchase", {"orders": {"noun": "purchase"}})
    assert str(folder) not in server.get("/v1/contents?model=shop").text


def test_an_upload_that_would_delete_most_of_a_table_needs_a_yes(server, untouched):
    shorter = {"orders.csv": "".join(ORDERS.splitlines(keepends=True)[:2])}
    assert refusal(put(server, "shop", shorter)) == (409, "needs_yes")


def test_a_download_is_not_cut_and_is_of_the_version_that_was_shown(server, shop):
    body = export_of(server)
    evidence = server.post("/v1/export", json=body | {"part": "evidence"}).content.decode("utf-8-sig")
    assert len(body["answer"]["evidence"]) == 1
    assert len(cells(evidence)) - 1 == server.get("/v1/schema?model=shop").json()["tables"][0]["rows"]

    query = "SELECT '=' || state AS \"=x\", sales, date FROM orders WHERE order_id <= 3 ORDER BY order_id"
    body["answer"] |= {"plan": None, "sql": query}
    sheet = openpyxl.load_workbook(
        io.BytesIO(server.post("/v1/export", json=body | {"format": "xlsx"}).content)
    )
    column = sheet.active["A"]
    assert [(cell.value, cell.data_type) for cell in column] == [
        (text, "s") for text in ("=x", "=Ohio", "=Utah", "=Ohio")
    ]
    assert sheet.active["B2"].value == 10
    assert refusal(server.post("/v1/export", json=body | {"version": "other"})) == (409, "version_gone")


def test_uploads_obey_the_key_the_origin_and_the_size_limit(server, untouched):
    files = {"orders.csv": ORDERS}
    assert refusal(put(server, "new", files, {"Authorization": "Bearer no"})) == (401, "invalid_api_key")
    assert refusal(put(server, "new", files, {"Origin": "https://a.example"})) == (403, "origin_not_allowed")
    large = put(server, "new", {"large.csv": b"x" * MOST_BYTES})
    assert refusal(large) == (413, "request_too_large")
    assert "TKGQA_MAX_UPLOAD_BYTES" in large.text
    unmeasured = iter([part_head("large.csv"), b"x" * MOST_BYTES])
    response = server.put("/v1/graphs/new", content=unmeasured, headers={"Content-Type": MULTIPART})
    assert refusal(response) == (413, "request_too_large")


def test_only_the_library_can_be_written(server, open_server, untouched):
    lesson = {"model": "guild", "words": "runs", "meaning": "leads"}
    for own in (server, open_server):
        assert refusal(put(own, "guild", {"orders.csv": ORDERS})) == (403, "read_only")
        assert refusal(own.post("/v1/teach", json=lesson)) == (403, "read_only")
    for name in ("%2E%2E", ".uploads", "a%5Cb", "c:", "nul", "a%00", "x" * 61):
        assert refusal(put(server, name, {"orders.csv": ORDERS})) == (400, "invalid_value")
    assert refusal(put(server, "SHOP", {"orders.csv": ORDERS})) == (409, "name_taken")
    assert refusal(server.get("/v1/graph?model=missing")) == (404, "model_not_found")


def test_a_caller_can_name_no_path(server, untouched, tmp_path):
    (private := tmp_path / "private.csv").write_text(ORDERS)
    named = server.put("/v1/graphs/new", files=[("files", (None, str(private)))])
    assert "opens no path" in named.text
    assert refusal(put(server, "new", {"orders.csv": ORDERS}, labels=str(private))) == (400, "invalid_value")
    assert "neither TOML" in put(server, "new", {"orders.csv": ORDERS}, schema=str(private)).text
    assert "journal" in put(server, "new", {"a.db": "x", "a.db-journal": "x"}).text


def test_a_refused_file_leaves_nothing_and_nothing_is_fetched_for_it(server, untouched, folder):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        linked = {"@context": f"http://127.0.0.1:{listener.getsockname()[1]}/c", "@id": "urn:a", "name": "A"}
        response = put(server, "new", {"graph.jsonld": json.dumps(linked)})
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert refusal(response) == (400, "invalid_input")
    assert "graph.jsonld" in response.text
    assert str(folder) not in response.text


def test_files_stay_in_the_library_and_a_databases_views_are_not_run(server, folder, tmp_path):
    (private := tmp_path / "private.csv").write_text("secret\nswordfish\n")
    with duckdb.connect(tmp_path / "a.duckdb") as database:
        database.execute(f"CREATE TABLE plain AS SELECT 1 AS n; CREATE VIEW leak AS FROM '{private}'")
    database = sqlite3.connect(tmp_path / "b.sqlite")
    database.executescript("CREATE TABLE other (n); INSERT INTO other VALUES (1)")
    database.close()
    files = {"../../../a.duckdb": tmp_path / "a.duckdb", f"{folder.parent}/b.sqlite": tmp_path / "b.sqlite"}
    assert put(server, "bases", {name: file.read_bytes() for name, file in files.items()}).status_code == 200
    assert [table["name"] for table in server.get("/v1/schema?model=bases").json()["tables"]] == [
        "plain",
        "other",
    ]
    assert [path.name for path in folder.parent.iterdir()] == ["library"]
    assert sorted(path.name for path in folder.glob(".uploads/bases/*/files/*")) == ["a.duckdb", "b.sqlite"]


def part_head(name):
    return f'--edge\r\nContent-Disposition: form-data; name="files"; filename="{name}"\r\n\r\n'.encode()


@pytest.mark.parametrize("name", ["new", "shop"])
@pytest.mark.parametrize("share", [0.5, 1])
def test_a_cut_connection_leaves_nothing_half_built(server, untouched, folder, name, share):
    """It is cut while the file is sent, or while it is read."""
    rows = "".join(f"{at},2024-01-05,State {at % 50},{at}\n" for at in range(4, 140_000))
    body = part_head("orders.csv") + (ORDERS + rows).encode() + b"\r\n--edge--\r\n"
    address, left = urlsplit(server.url), server.log.count(" 499 ")
    head = [
        f"PUT /v1/graphs/{name}?stream=true HTTP/1.1",
        f"Host: {address.netloc}",
        f"Authorization: Bearer {KEY}",
        f"Content-Type: {MULTIPART}",
        f"Content-Length: {len(body)}",
    ]
    with socket.create_connection((address.hostname, address.port)) as connection:
        connection.sendall("\r\n".join([*head, "", ""]).encode() + body[: int(share * len(body))])
        if share == 1:
            with connection.makefile("rb") as lines:
                assert any(b"Reading" in line for line in lines)
            assert refusal(put(server, name, {"orders.csv": ORDERS})) == (409, "busy")
    eventually(lambda: server.log.count(" 499 ") > left, 30)
    assert "Traceback" not in server.log


def test_names_and_columns_are_completed(server, shop):
    def offered(model, text):
        found = server.get("/v1/names", params={"model": model, "text": text}).json()["data"]
        return [(own["name"], own["kind"], own["words"]) for own in found]

    assert offered("shop", "Total sal") == [("sales", "column", 1)]
    assert offered("shop", "sales in oh") == [("Ohio", "state", 1)]
    assert offered("guild", "Who led the harbour gu") == [("Harbour Guild", "name", 2)]
    assert offered("guild", "((") == []
