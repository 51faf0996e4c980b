import re
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from agent.answering.answer import Answer, PredictedLink, Prediction, Step
from agent.answering.spreadsheet import to_csv
from agent.understanding.decision import Choice
from indices.time.value import Precision, Time
from retriever.result import Evidence, ResultTable, Window
from tests.agent.model_server import Held, calling
from tests.agent.serve.browser import cells, edges, made, rows
from tests.agent.serve.graphs import FOR_THE_MODEL, OFFERING
from tests.agent.serve.running import serving

KEY = "open sesame"
MAYOR = "Who was the mayor of Norhaven in 2003?"
BORN = "Where was Sam Reed born?"
HOSTILE = ["<img src=x onerror=alert(1)>", "[x](javascript:alert(1))", "=1+1", "نور حداد"]
TOWN = [
    ("Ada Finch", "mayor of", "Norhaven", "2001", "2005"),
    ("Ben Oake", "mayor of", "Norhaven", "2006", "2012"),
    ("Cara Voss", "mayor of", "Eastmere", "2002", "2009"),
    ("sam1", "born in", "Norhaven", "1970-02-03"),
    ("sam2", "born in", "Eastmere", "1980-04-05"),
    *((name, "works for", "Harbour Mill", "2001", "2004") for name in HOSTILE),
]


@pytest.fixture(scope="module")
def town(make_index):
    return make_index(TOWN, labels=[("id", "name"), ("sam1", "Sam Reed"), ("sam2", "Sam Reed")]).path


@pytest.fixture(scope="module")
def server(town, make_index, tmp_path_factory):
    other = make_index([("Dora Pike", "mayor of", "Norhaven", "2000", "2008")]).path
    with serving(tmp_path_factory.mktemp("home"), f"town={town}", f"other={other}") as running:
        yield running


@pytest.fixture(scope="module")
def locked(town, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("home"), town, api_key=KEY) as running:
        yield running


@pytest.fixture
def blank(shared_tab, server):
    shared_tab.reset(server.url)
    yield shared_tab
    assert shared_tab.faults == []


@pytest.fixture
def tab(blank):
    return blank.open()


def fact(start, end, name="Ada", **fields):
    return Evidence(name, "led", "Mill", start, end, "facts.csv:2", **fields)


def lead(turn):
    return turn.locator(".lead")


def test_the_opening_describes_the_graph_and_its_examples_can_be_clicked(tab, server):
    graph = server.get("/v1/graph?model=town").json()
    expect(tab.page.get_by_label("About the graph")).to_contain_text(f"{len(TOWN)} facts")
    expect(tab.panel.get_by_label("Relations")).to_contain_text("mayor of")
    examples = tab.page.get_by_label("Example questions").get_by_role("button")
    expect(examples).to_have_text(graph["examples"])
    examples.first.click()
    expect(tab.turn(0).get_by_role("heading", level=2)).to_have_text(graph["examples"][0])
    assert [body["question"] for body in tab.asked] == graph["examples"][:1]


def test_an_answer_comes_with_its_reading_plan_evidence_and_window(tab, server):
    answer, turn = server.ask(MAYOR, model="town"), tab.ask(MAYOR)
    expect(lead(turn)).to_contain_text("Ada Finch")
    expect(tab.page.get_by_role("status")).to_have_text(answer["text"])
    expect(turn).to_contain_text(answer["reading"])
    assert rows(turn) == [["Ada Finch", "mayor of", "Norhaven", "2001", "2005", "facts.csv:2"]]
    expect(turn.get_by_role("figure", name="Timeline of 1 fact")).to_contain_text("window: in 2003")
    turn.get_by_text("Plan", exact=True).click()
    expect(turn.locator("pre")).to_have_text(answer["plan"])
    turn.get_by_text("SPARQL", exact=True).click()
    expect(turn.locator("pre").last).to_have_text(answer["sparql"])


def test_sparql_notes_confidence_qualifiers_and_a_cut_are_shown(tab):
    query, evidence = "SELECT ?x { ?x <led> ?y }", [fact("2001", None, qualifiers={"role": "chair"})]
    notes = {"notes": ["no end recorded"], "text": "Ada. Note: no end recorded."}
    answer = made(
        sparql=query, reading="who", confidence=0.996, evidence=evidence, evidence_total=1200, **notes
    )
    turn = tab.show(answer)
    expect(lead(turn)).to_have_text("Ada.")
    for text in ("Note: no end recorded", "99% confidence", "only 1 of the 1,200 facts", "role: chair"):
        expect(turn).to_contain_text(text)
    turn.get_by_text("SPARQL").click()
    expect(turn.locator("pre")).to_have_text(query)


def test_nearby_facts_are_not_passed_off_as_evidence(tab):
    turn = tab.ask("Who was the mayor of Norhaven in 1990?")
    expect(lead(turn)).to_have_text("The graph has no facts for this.")
    expect(turn).to_contain_text("They are not evidence.")
    expect(turn.get_by_role("table", name="Nearby facts")).to_contain_text("Ada Finch")
    expect(turn.locator(".window")).to_have_count(1)
    expect(turn.get_by_role("button", name="Download")).to_have_count(0)


def test_a_question_that_is_not_understood_says_why(tab, server):
    question = "Who is the blorp of Zzyzx?"
    turn = tab.ask(question)
    expect(turn).to_contain_text("Not understood")
    answer = server.ask(question, model="town")
    expect(lead(turn)).to_have_text(answer["text"].splitlines()[0])
    assert turn.locator("h2 mark").all_text_contents() == answer["unplaced"] != []
    expect(turn).to_contain_text("tkgqa teach")
    turn.get_by_role("button", name="What can I ask?").click()
    expect(tab.turn(1).get_by_label("Example questions")).to_be_visible()


def test_suggested_questions_can_be_clicked(tab):
    suggestion = tab.ask("What can I ask?").get_by_role("button").first
    suggestion.click()
    tab.turn(1)
    assert tab.asked[1]["question"] == suggestion.text_content()


def test_history_is_sent_until_a_new_conversation_or_another_graph(tab):
    tab.ask(MAYOR)
    expect(lead(tab.ask("And in 2010?"))).to_contain_text("Ben Oake")
    tab.button("New conversation").click()
    expect(tab.turns).to_have_count(0)
    tab.ask(MAYOR)
    tab.page.get_by_label("Graph", exact=True).select_option("other")
    expect(tab.turns).to_have_count(0)
    expect(lead(tab.ask(MAYOR))).to_contain_text("Dora Pike")
    assert [body["history"] for body in tab.asked] == [[], [MAYOR], [], []]


def test_one_click_settles_a_name_and_another_corrects_it(tab):
    choices = tab.ask(BORN).get_by_label("Choices").get_by_role("button")
    choices.filter(has_text="Eastmere").click()
    expect(lead(tab.turn(1))).to_contain_text("Eastmere")
    choices.filter(has_text="Norhaven").click()
    expect(lead(tab.turn(2))).to_contain_text("Norhaven")
    expect(lead(tab.ask("When was Sam Reed born?"))).to_contain_text("1970-02-03")
    assert [(body["question"], body["history"], body["pick"]) for body in tab.asked[1:]] == [
        (BORN, [], ["sam2"]),
        (BORN, [], ["sam1"]),
        ("When was Sam Reed born?", [BORN], ["sam1"]),
    ]


def test_a_typed_number_settles_a_name(tab, server):
    tab.ask(BORN)
    expect(lead(tab.ask("2"))).to_contain_text(server.ask("2", history=[BORN], model="town")["answers"][0])
    assert (tab.asked[1]["history"], tab.asked[1]["pick"]) == ([BORN], [])


def test_a_typed_pick_holds_for_later_questions(tab):
    tab.ask(BORN)
    expect(lead(tab.ask("Eastmere"))).to_contain_text("Eastmere")
    expect(lead(tab.ask("When was Sam Reed born?"))).to_contain_text("1980-04-05")
    assert (tab.asked[2]["history"], tab.asked[2]["pick"]) == ([BORN], ["sam2"])


def test_the_steps_of_an_answer_are_listed_as_text(tab):
    steps = [
        Step(reading=HOSTILE[0], answers=["Ada", HOSTILE[0]], total=1002),
        Step(reading="x", answers=[], total=0),
    ]
    listed = tab.show(made(steps=steps)).get_by_label("Steps").get_by_role("listitem")
    expect(listed).to_have_text([f"{HOSTILE[0]}: Ada; {HOSTILE[0]} and 1,000 more", "x: nothing"])


def test_a_models_steps_are_shown_and_its_readings_can_be_picked(blank, full_server, model):
    blank.origin = full_server.url
    blank.page.route("**/v1/**", lambda route: route.continue_(headers=route.request.headers | signed))
    signed = {"authorization": full_server.headers["Authorization"]}
    model.script = [calling("find_names", text="Harbour Guild"), held := Held(OFFERING)]
    blank.open().send(FOR_THE_MODEL)
    expect(blank.page.get_by_label("Progress")).to_contain_text("find_names")
    held.released.set()
    turn = blank.turn(0)
    expect(turn).not_to_contain_text("reading:")
    expect(lead(turn)).not_to_contain_text("1.")
    expect(lead(blank.ask("2"))).to_contain_text("Ben Oake")
    turn.get_by_label("Choices").get_by_role("button").first.click()
    expect(lead(blank.turn(2))).to_contain_text("Ada Voss")
    model.script = [(401, {"error": "no"})]
    expect(blank.ask(f"So, {FOR_THE_MODEL}")).to_contain_text("model server")


def test_a_click_still_works_after_a_number_that_is_not_listed(tab):
    tab.ask(BORN)
    tab.ask("7").get_by_role("button", name="Eastmere").click()
    expect(lead(tab.turn(2))).to_contain_text("Eastmere")


def test_an_error_is_shown_and_nothing_typed_is_lost(tab):
    question, as_of = "Who is the mayor of Norhaven now?", tab.page.get_by_label("As of")
    as_of.fill("01/02/2010")
    expect(tab.ask(question)).to_contain_text("is ambiguous")
    expect(tab.box).to_have_value(question)
    as_of.fill("2010-02-01")
    tab.button("Try again").click()
    expect(lead(tab.turn(0))).to_contain_text("Ben Oake")
    expect(tab.box).to_have_value("")
    assert tab.asked[1]["history"] == []


def test_failures_of_the_network_or_a_proxy_are_told(tab):
    tab.page.route("**/v1/ask", lambda route: route.abort(), times=1)
    expect(tab.ask(MAYOR)).to_contain_text("could not be reached")
    tab.page.route("**/v1/ask", lambda route: route.fulfill(status=502, body="<h1>Oops</h1>"), times=1)
    expect(tab.ask(MAYOR)).to_contain_text("status 502")


def test_stop_aborts_the_request_and_keeps_what_was_typed_meanwhile(tab):
    tab.page.route("**/v1/ask", lambda route: None)
    with tab.page.expect_request("**/v1/ask"):
        tab.send(MAYOR)
    expect(tab.page.get_by_role("progressbar")).to_be_visible()
    tab.send("The next one")
    with tab.page.expect_event("requestfailed"):
        tab.button("Stop").click()
    expect(tab.turn(0)).to_contain_text("Stopped.")
    expect(tab.box).to_have_value("The next one")
    expect(tab.box).to_be_focused()
    expect(tab.button("Ask")).to_be_visible()
    assert len(tab.asked) == 1


def test_a_new_conversation_drops_the_question_under_way(tab):
    tab.page.route("**/v1/ask", lambda route: None)
    with tab.page.expect_request("**/v1/ask"):
        tab.send(MAYOR)
    with tab.page.expect_event("requestfailed"):
        tab.button("New conversation").click()
    expect(tab.turns).to_have_count(0)
    expect(tab.button("Ask")).to_be_visible()


def test_the_key_is_asked_for_and_kept_for_the_tab_only(blank, locked):
    page, blank.origin = blank.page, locked.url
    page.goto(locked.url)
    blank.button("Cancel").click()
    expect(page.get_by_role("alert")).to_contain_text("This server needs a key.")
    blank.send(MAYOR)
    field = page.get_by_label("API key")
    field.fill("wrong")
    field.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("refused that key")
    field.fill(KEY)
    field.press("Enter")
    expect(lead(blank.turn(0))).to_contain_text("Ada Finch")
    expect(page.get_by_label("About the graph")).to_contain_text(f"{len(TOWN)} facts")

    page.reload()
    expect(blank.turns).to_have_count(1)
    expect(lead(blank.ask(MAYOR))).to_contain_text("Ada Finch")
    expect(page.get_by_label("Graph", exact=True)).to_be_hidden()
    stored = page.evaluate("[sessionStorage['tkgqa-key'], localStorage.length, document.cookie]")
    assert stored == [KEY, 0, ""]


def test_the_page_works_behind_a_path_prefix(blank):
    def proxy(route):
        if "/tools/kg/" in route.request.url:
            route.fulfill(response=route.fetch(url=route.request.url.replace("/tools/kg/", "/")))
        else:
            blank.faults.append(route.request.url)
            route.abort()

    blank.page.route("**/*", proxy)
    expect(lead(blank.open("/tools/kg/").ask(MAYOR))).to_contain_text("Ada Finch")


def test_the_keyboard_alone_asks_chooses_and_downloads(tab):
    keys = tab.page.keyboard
    expect(tab.box).to_be_focused()
    keys.type(f"{BORN}\n")
    tab.tab_to(tab.turn(0).get_by_role("button", name="Eastmere"), "Shift+Tab")
    keys.press("Enter")
    turn = tab.turn(1)
    expect(tab.box).to_be_focused()
    tab.tab_to(turn.get_by_text("Plan", exact=True), "Shift+Tab")
    keys.press("Enter")
    expect(turn.locator("pre")).to_be_visible()
    tab.tab_to(turn.get_by_role("button", name="Download answers CSV"))
    with tab.page.expect_download() as started:
        keys.press("Space")
    assert "Eastmere" in started.value.path().read_text(encoding="utf-8")


def test_hostile_names_stay_text_in_the_page_and_the_downloads(tab, server):
    question = "Who worked for Harbour Mill in 2002?"
    turn = tab.ask(question)
    assert [row[0] for row in rows(turn)] == HOSTILE
    expect(lead(turn)).to_contain_text(HOSTILE[0])
    expect(turn.get_by_role("figure")).to_contain_text(HOSTILE[0])
    assert turn.get_by_role("table").get_by_text(HOSTILE[3]).evaluate("name => name.matches(':dir(rtl)')")
    assert tab.download(turn, "answers") == cells(to_csv(Answer(**server.ask(question, model="town"))))
    header, *facts = tab.download(turn, "evidence")
    assert header == ["subject", "relation", "object", "start", "end", "ongoing", "source", "qualifiers"]
    assert [row[0] for row in facts] == [*HOSTILE[:2], "'=1+1", HOSTILE[3]]
    expect(tab.page.locator("main img, main a")).to_have_count(0)


def everywhere(name):
    """An answer with `name` in every field that the page shows."""
    texts = dict.fromkeys(("question", "text", "reading", "plan", "sparql"), name)
    facts = [Evidence(name, name, name, "2001-02-03T04:05:06", "2005", name, {name: name})]
    table = ResultTable([name, name], [[name, 1e300]])
    return made(**texts, notes=[name], evidence=facts, table=table, choices=[Choice(name, name, name)])


def unfold(turn):
    for summary in turn.locator("summary").all():
        summary.click()
    expect(turn.locator("pre")).to_have_count(2)


def test_no_field_can_carry_markup(tab):
    unfold(tab.show(everywhere(HOSTILE[0])))
    tab.page.get_by_label("Choices").get_by_role("button").click()
    expect(tab.turn(1)).to_contain_text(HOSTILE[0])
    expect(tab.page.locator("main img")).to_have_count(0)


def test_long_names_do_not_widen_the_page_of_a_phone(tab):
    tab.page.set_viewport_size({"width": 360, "height": 640})
    tab.button("Data").click()
    expect(tab.panel).to_contain_text("mayor of")
    assert tab.page.evaluate("document.documentElement.scrollWidth") <= 360
    unfold(tab.show(everywhere("W" * 300)))
    assert tab.page.evaluate("document.documentElement.scrollWidth") <= 360
    expect(tab.button("Ask")).to_be_in_viewport(ratio=1)


def test_the_colours_follow_the_system(tab):
    colours = "(style => [style.color, style.backgroundColor])(getComputedStyle(document.body))"
    for scheme in ("light", "dark"):
        tab.page.emulate_media(color_scheme=scheme)
        ink, paper = (sum(map(int, re.findall(r"\d+", colour))) for colour in tab.page.evaluate(colours))
        assert (ink > paper) == (scheme == "dark")


def test_a_table_keeps_the_servers_digits_and_is_sorted_and_paged(tab):
    numbers = [10**22 + 1, None, -1e-07, *range(30)]
    table = ResultTable(["name", "sum"], [[f"P{at}", number] for at, number in enumerate(numbers)])
    turn = tab.show(made(table=table))
    turn.get_by_text("Table of 33 rows").click()
    heading = turn.get_by_role("columnheader", name="sum")
    heading.get_by_role("button").click()
    expect(heading).to_have_attribute("aria-sort", "ascending")
    assert [row[1] for row in rows(turn)] == ["-0.0000001", *map(str, range(19))]
    heading.get_by_role("button").click()
    assert rows(turn)[0] == ["P0", str(10**22 + 1)]
    turn.get_by_role("button", name="Next").click()
    expect(turn).to_contain_text("21 to 33 of 33")
    assert rows(turn)[-1] == ["P1", ""]


def test_a_series_is_a_line_for_each_group_which_a_missing_value_breaks(tab):
    values = {"A": [1, 2, None, 4, 5], HOSTILE[0]: [5, 4, 3, 2, 1]}
    listed = [[name, 2001 + at, value] for name, own in values.items() for at, value in enumerate(own)]
    turn = tab.show(made(table=ResultTable(["site", "year", "sum"], listed[::-1])))
    paths = turn.locator(".area .series path:not(.dots)").evaluate_all(
        "all => all.map(p => p.getAttribute('d'))"
    )
    assert [re.sub("[^ML]", "", path) for path in paths] == ["MLLLL", "MLML"]
    assert [float(y) for y in re.findall(r" ([\d.]+)", paths[0])] == [0, 200, 400, 600, 800]
    expect(turn.locator(".legend")).to_have_text(f"{HOSTILE[0]}A")
    ranked = ResultTable(["year", "sum"], [[2005, 9], [2001, 7], [2009, 5], [2003, 1]])
    turn = tab.show(made(table=ranked, plan="(top (table) [sum] 4)"))
    expect(turn.locator(".key")).to_have_text(["2005", "2001", "2009", "2003"])
    terms = ResultTable(["name", "start", "end"], [["Ada", "2001-02", "2004-03"], ["Bo", "2004-03", None]])
    expect(tab.show(made(table=terms)).locator(".when")).to_have_count(2)


def test_an_unsure_answer_is_marked_and_a_summary_numbers_its_facts(tab):
    expect(tab.show(made(confidence=0.6)).locator(".unsure .status")).to_contain_text("Unsure")
    facts = [fact("2001", "2002", "Bo"), fact("2003", "2004")]
    turn = tab.show(made(text="Bo led it [1], and then Ada [2].", summary=True, evidence=facts))
    expect(turn.locator(".unsure")).to_have_count(0)
    turn.get_by_role("button", name="Subject").click()
    assert [row[:2] for row in rows(turn)] == [["[2]", "Ada"], ["[1]", "Bo"]]


def test_a_name_is_completed_by_keyboard_and_a_click_shows_its_neighbours(tab):
    tab.box.fill("Who was the mayor of norh")
    expect(tab.page.get_by_role("option", name="Norhaven")).to_be_visible()
    tab.box.press("ArrowDown")
    tab.box.press("Enter")
    expect(tab.box).to_have_value("Who was the mayor of Norhaven ")
    tab.page.keyboard.type("in 2003?\n")
    tab.turn(0).get_by_role("button", name="Norhaven").click()
    expect(tab.sheet.get_by_role("figure", name="Timeline of 3 facts")).to_be_visible()
    tab.sheet.get_by_label("Neighbours").get_by_role("button", name="Sam Reed").click()
    expect(tab.sheet).to_contain_text("2 things have this name")
    tab.page.keyboard.press("Escape")
    expect(tab.sheet).to_be_hidden()


def test_the_graph_and_the_conversation_survive_a_reload(tab):
    chooser = tab.page.get_by_label("Graph", exact=True)
    tab.ask(BORN)
    chooser.select_option("other")
    expect(tab.turns).to_have_count(0)
    tab.ask(MAYOR)
    tab.page.reload()
    expect(lead(tab.turn(0))).to_contain_text("Dora Pike")
    expect(chooser).to_have_value("other")
    expect(lead(tab.ask("And in 2005?"))).to_contain_text("Dora Pike")
    chooser.select_option("town")
    tab.turn(0).get_by_label("Choices").get_by_role("button", name="Eastmere").click()
    expect(lead(tab.turn(1))).to_contain_text("Eastmere")


def test_why_and_a_pronoun_are_about_the_answer_that_was_shown(tab):
    as_of = tab.page.get_by_label("As of")
    as_of.fill("2003")
    expect(lead(tab.ask("Who is the mayor of Norhaven now?"))).to_contain_text("Ada Finch")
    as_of.fill("2010")
    assert [row[0] for row in rows(tab.ask("Why?"))] == ["Ada Finch"]
    expect(tab.ask("And after her?")).to_contain_text("the last question's answer is another: Ben Oake")


def test_a_huge_answer_is_drawn_in_parts_and_downloaded_whole(tab):
    names = [f"Person {number}" for number in range(50_000)]
    turn = tab.show(made(answers=names, answer_ids=names))
    turn.get_by_text("All 50,000 answers").click()
    expect(turn.get_by_role("listitem")).to_have_count(100)
    turn.get_by_role("button", name="Show more").click()
    expect(turn).to_contain_text("Showing 300 of 50,000")
    assert [row[0] for row in tab.download(turn, "answers")[1:]] == names
    tab.page.reload()
    expect(tab.turn(0)).to_contain_text("only the first of the 50,000 rows")


def test_bars_run_both_ways_from_zero_with_periods_in_order(tab):
    turn = tab.show(made(table=ResultTable(["year", "sum"], [["10000", 30], ["-0043", -10], ["2001", 0]])))
    expect(turn.locator(".key")).to_have_text(["-0043", "2001", "10000"])
    loss, nothing, gain = map(edges, turn.locator(".chart rect").all())
    assert [loss[1], *nothing] == pytest.approx([gain[0]] * 3, abs=0.1)
    assert gain[1] - gain[0] == pytest.approx(3 * (loss[1] - loss[0]), abs=0.1)
    assert tab.saved(turn, "Save image").startswith(b"\x89PNG")
    turn.get_by_text("Table of 3 rows").click()
    expect(turn.get_by_role("cell")).to_have_text(["10000", "30", "-0043", "-10", "2001", "0"])


def test_a_chart_has_one_bar_or_says_that_it_is_cut(tab):
    for value in (7, 0):
        turn = tab.show(made(table=ResultTable(["subject", "count"], [["Ada", value]])))
        left, right = edges(turn.locator(".chart rect"))
        assert (right > left) == (value > 0)
    turn = tab.show(made(table=ResultTable(["subject", "count"], [[f"P{at}", at] for at in range(3000)])))
    expect(turn.locator(".chart rect")).to_have_count(40)
    expect(turn).to_contain_text("first 40 of 3,000 rows")
    assert len(tab.download(turn, "answers")) == 3001


def test_each_kind_of_time_looks_and_reads_differently(tab):
    times = [("2003", "2003"), ("2001", "2005"), ("2003", None), (None, "2003"), (None, None)]
    lasting = [fact("2003", None, ongoing=True), fact(None, None, ongoing=True)]
    turn = tab.show(made(evidence=[*(fact(*pair) for pair in times), *lasting]))
    expect(turn.locator(".when")).to_have_text(
        [
            "2003",
            "2001 to 2005",
            "from 2003, end unknown",
            "until 2003, start unknown",
            "since 2003, ongoing",
            "start unknown, ongoing",
        ]
    )
    assert len({mark.screenshot() for mark in turn.locator(".rows .mark").all()}) == 6
    expect(turn).to_contain_text("1 undated fact is not drawn")
    assert len(rows(turn)) == 7
    expect(tab.show(made(evidence=[fact(None, None)])).get_by_role("figure")).to_have_count(0)


def test_a_window_covers_whole_periods_but_not_the_bound_of_before_or_after(tab):
    windows = [
        Window("during", "2001", "2005"),
        Window("before", None, "2001"),
        Window("after", "2005", None),
    ]
    turn = tab.show(made(evidence=[fact("2001-01-01", "2005-12-31")], windows=windows))
    start, end = edges(turn.locator(".rows .bar"))
    width = turn.locator(".backdrop").evaluate("backdrop => backdrop.getBoundingClientRect().width")
    bands = [edge for band in turn.locator(".window rect").all() for edge in edges(band)]
    assert bands == pytest.approx([start, end, 0, start, end, width], abs=0.5)
    expect(turn).to_contain_text("window: from 2001 to 2005; before 2001; after 2005")


def test_times_mean_what_they_mean_to_the_index(tab):
    years = (-13_000_000, -401, -43, -1, 0, 43, 1900, 1969, 2024, 9999, 12345)
    moments = [Time(Time.of(year, 2, 28).lo + 86_400 + 34_215, Precision.SECOND) for year in years]
    times = [moment.coarsen(precision) for moment in moments for precision in Precision]
    script = "async times => times.map((await import('./page/time.js')).period)"
    assert tab.page.evaluate(script, list(map(str, times))) == [{"lo": t.lo, "hi": t.hi} for t in times]


def test_ticks_are_round_and_apart_on_a_phone_from_seconds_to_millennia(tab):
    tab.page.set_viewport_size({"width": 360, "height": 640})
    for start, end, tick in [
        ("2024-03-05T09:30:01", "2024-03-05T09:30:01", "09:30:01"),
        ("2024-03-05T09:05", "2024-03-05T09:55", "09:30"),
        ("2024-03-05T18", "2024-03-06T09", "2024-03-06"),
        ("2024-03-05", "2024-03-08", "2024-03-06"),
        ("2024-Q1", "2024-Q4", "2024-07"),
        ("-0043", "0043", "-0020"),
        ("-30XX", "12345", "5000"),
    ]:
        labels = tab.show(made(evidence=[fact(start, end)])).locator(".axis text")
        assert tick in labels.all_text_contents()
        boxes = labels.filter(visible=True).evaluate_all("all => all.map(one => one.getBoundingClientRect())")
        assert len(boxes) >= 2
        assert boxes[0]["left"] >= 0 and boxes[-1]["right"] <= 360
        assert all(one["right"] < other["left"] for one, other in pairwise(boxes))


def test_predictions_are_marked_and_kept_apart_from_the_evidence(tab):
    link = PredictedLink(subject="Ada", relation="speaks", object=HOSTILE[0], score=0.4)
    known = Evidence("Bo", "knows", "Ada", None, None, "facts.csv:2")
    likely = Prediction(answer=HOSTILE[0], answer_id="x", score=0.4, facts=[known], links=[link])
    marks = {"answers": [HOSTILE[0]], "answer_ids": ["x"], "scores": [0.4], "predicted": [True]}
    answer = made(status="predicted", predictions=[likely], **marks)
    turn = tab.show(answer)
    expect(turn.locator(".verdict .status")).to_have_text("Predicted")
    grounds = f"known Bo · knows · Adapredicted Ada · speaks · {HOSTILE[0]}"
    assert rows(turn.get_by_role("table", name="Predictions")) == [[HOSTILE[0], "0.40", grounds]]
    assert tab.download(turn, "answers") == cells(to_csv(answer))
