"""From a file to a downloaded result, in the browser alone."""

import io

import openpyxl
import pytest
from playwright.sync_api import expect

from agent.answering.offers import Query, offer
from tests.agent.serve.browser import made
from tests.agent.serve.running import serving

MARKUP = "<img src=x onerror=alert(1)>"
FILE = f"{MARKUP}.csv"
ORDERS = f"""order_id,date,{MARKUP},sales,branch
1,01/02/2024,=1+1,10,7
2,02/03/2024,Utah,20,8
3,03/04/2024,=1+1,5,7
"""
QUESTION = "How is the zorbling going?"
PLAN = f'(aggregate (table "{MARKUP}") (by [{MARKUP}]) (sum [sales]))'
POSTS = "subject,relation,object,start,end\nZoë Hart,leads,Mill,2001,2005\nBo Lind,leads,Mill,2006,2009\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with serving(home, "--library", home / "library", max_upload_bytes=10_000) as running:
        yield running


@pytest.fixture
def tab(shared_tab, server):
    shared_tab.reset(server.url)
    shared_tab.page.goto(server.url)
    yield shared_tab
    assert shared_tab.faults == []


def pick(tab, name, content):
    with tab.page.expect_file_chooser() as opened:
        tab.page.locator("#add").click()
    opened.value.set_files({"name": name, "mimeType": "text/csv", "buffer": content})


def drop(tab, name, text):
    script = """([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    }"""
    tab.page.evaluate(script, [name, text])


def lead(turn):
    return turn.locator(".lead")


def test_a_table_is_read_corrected_asked_charted_downloaded_and_synced(tab):
    sheet = tab.sheet
    expect(tab.page.get_by_text("Drop your files here")).to_be_visible()
    pick(tab, FILE, ORDERS.encode())
    expect(sheet.get_by_role("progressbar")).to_be_visible()
    expect(sheet.get_by_label("First rows")).to_contain_text("=1+1")
    expect(sheet).to_contain_text("--day-first")
    sheet.get_by_label("Dates of date").select_option("true")
    sheet.get_by_label("Role of branch").select_option("category")
    tab.button("Apply").click()
    expect(tab.button("Undo all corrections")).to_be_visible()
    expect(sheet).to_contain_text("dated by date")
    expect(sheet).not_to_contain_text("--day-first")
    expect(sheet.get_by_label("Role of branch")).to_have_value("category")
    tab.page.keyboard.press("Enter")
    expect(tab.box).to_be_focused()
    expect(tab.panel).to_contain_text("2024-02-01 to 2024-04-03")

    choices = [offer(QUESTION, Query("plan", PLAN), "the total sales", "ignores zorbling")]
    declined = tab.show(made(question=QUESTION, status="not_understood", answers=[], choices=choices))
    declined.get_by_label("Choices").get_by_role("button").click()
    turn = tab.turn(1)
    expect(turn.locator(".chart li")).to_have_text(["Utah20", "=1+115"])
    assert tab.download(turn, "answers")[1:] == [["Utah", "20"], ["'=1+1", "15"]]
    cell = openpyxl.load_workbook(io.BytesIO(tab.saved(turn, "Download answers Excel"))).active["A3"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    turn.get_by_text("Source rows").click()
    expect(turn.get_by_label("Rows of")).to_contain_text(f"{FILE}:3")
    turn.get_by_text("SQL", exact=True).click()
    expect(turn.locator("pre")).to_contain_text("SELECT")
    turn.get_by_role("button", name="Remember this").click()
    expect(turn).to_contain_text("Remembered.")

    drop(tab, FILE, ORDERS.replace("Utah,20", "Utah,30"))
    sheet.get_by_role("button", name="Compare with").click()
    expect(sheet.get_by_label("Changes")).to_contain_text("sales from 20 to 30")
    tab.button("Sync").click()
    tab.button("Done").click()
    expect(tab.ask(QUESTION).locator(".chart li").first).to_have_text("Utah30")
    assert tab.download(turn, "answers")[1] == ["Utah", "20"]
    tab.page.get_by_label("Version", exact=True).select_option("2")
    earlier = tab.ask(QUESTION)
    expect(earlier.locator(".chart li").first).to_have_text("Utah20")
    expect(earlier.locator("h2")).to_contain_text("version 2")
    expect(tab.page.locator("img:not(h1 img)")).to_have_count(0)


def test_a_refused_file_says_why_and_can_be_mended_and_words_can_be_taught(tab, server):
    sheet = tab.sheet
    server.put("/v1/graphs/first", files={"files": ("first.csv", POSTS)}).raise_for_status()
    tab.page.reload()
    pick(tab, "large.csv", b"x" * 10_001)
    expect(sheet.get_by_role("alert")).to_contain_text("over the limit")
    tab.button("Close").click()

    pick(tab, "posts.csv", POSTS.encode("cp1252"))
    tab.page.route("**/v1/graphs/posts", lambda route: route.abort(), times=1)
    sheet.get_by_label("Name of a new graph").press("Enter")
    expect(sheet.get_by_role("alert")).to_contain_text("connection was cut")
    tab.button("Try again").click()
    sheet.get_by_label("Encoding").select_option("cp1252")
    assert not list((server.home / "library").rglob("posts*"))
    tab.button("Try again").click()
    tab.button("Start asking").click()
    expect(tab.page.get_by_label("Graph", exact=True)).to_have_value("posts")

    turn = tab.ask("Who led Zzyzx in 2003?")
    expect(turn.locator("h2 mark")).to_have_text("Zzyzx")
    turn.get_by_label("Mean", exact=True).fill("Nowhere")
    turn.get_by_role("button", name="Teach and ask again").click()
    expect(turn.get_by_role("alert")).to_contain_text("The index has no name")
    turn.get_by_label("Mean", exact=True).fill("Mill")
    turn.get_by_role("button", name="Teach and ask again").click()
    expect(lead(tab.turn(1))).to_contain_text("Zoë Hart")
    tab.panel.get_by_text("Taught").click()
    tab.panel.get_by_role("button", name="Forget").click()
    expect(tab.panel).not_to_contain_text("Taught")
    assert server.get("/v1/contents?model=posts").json()["taught"] == []

    longer = f"{POSTS}Cy Dunn,leads,Mill,2010,2012\n".encode("cp1252")
    server.put("/v1/graphs/posts", files={"files": ("posts.csv", longer)}).raise_for_status()
    tab.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(tab.page.get_by_label("About the graph")).to_contain_text("3 facts")
