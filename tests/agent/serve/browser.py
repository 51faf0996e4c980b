"""The web page in a real browser."""

import csv
import io
import json
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from agent.answering.answer import Answer

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
_PATIENCE_MS = 60_000


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    if program is None:
        pytest.fail("The page's tests need a browser. Install the package `chromium`.", pytrace=False)
    expect.set_options(timeout=_PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        yield browser
        browser.close()


class Tab:
    """`asked` holds the body of each question sent. `faults` holds what must never happen on any page."""

    def __init__(self, page):
        self.page, self.origin = page, None
        self.asked, self.faults = [], []
        self.box = page.get_by_label("Question", exact=True)
        self.sheet = page.locator("#sheet")
        self.panel = page.get_by_label("What the data holds")
        self.turns = page.get_by_role("article")
        page.set_default_timeout(_PATIENCE_MS)
        page.on("request", self._requested)
        page.on("console", self._logged)
        page.on("pageerror", self.faults.append)
        page.on("dialog", lambda dialog: (self.faults.append(dialog.message), dialog.dismiss()))

    def _requested(self, request):
        if not request.url.removeprefix("blob:").startswith(f"{self.origin}/"):
            self.faults.append(request.url)
        elif request.url.endswith("/v1/ask"):
            self.asked.append(request.post_data_json)

    def _logged(self, message):
        refused_call = message.text.startswith("Failed to load") and "/v1/" in message.location["url"]
        if message.type in ("error", "warning") and not refused_call:
            self.faults.append(message.text)

    def reset(self, origin):
        """As good as a new tab, which takes far longer to open."""
        if self.page.url.startswith("http"):
            self.page.evaluate("Storage.prototype.setItem = () => {}; sessionStorage.clear()")
        self.page.goto("about:blank")
        self.page.unroute_all(behavior="ignoreErrors")
        self.page.set_viewport_size({"width": 1100, "height": 800})
        self.page.emulate_media(color_scheme="light")
        self.origin, self.asked = origin, []
        self.faults.clear()

    def open(self, path="/"):
        self.page.goto(self.origin + path)
        expect(self.page.get_by_text("Try a question")).to_be_visible()
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def send(self, question):
        self.box.fill(question)
        self.box.press("Enter")

    def turn(self, number):
        """Waits for the turn's answer or error."""
        turn = self.turns.nth(number)
        turn.locator(".answer, .failure").wait_for()
        return turn

    def ask(self, question):
        number = self.turns.count()
        self.send(question)
        return self.turn(number)

    def show(self, answer):
        """Has the page show an answer that the test made."""
        line = json.dumps({"answer": answer.to_dict(), "history": [answer.question], "pick": []})
        self.page.route("**/v1/ask", lambda route: route.fulfill(body=f"{line}\n"), times=1)
        return self.ask(answer.question)

    def tab_to(self, target, key="Tab"):
        for _ in range(60):
            self.page.keyboard.press(key)
            if target.evaluate("element => element === document.activeElement"):
                return
        pytest.fail(f"{key} does not reach {target}")

    def saved(self, turn, button):
        with self.page.expect_download() as started:
            turn.get_by_role("button", name=button).click()
        return started.value.path().read_bytes()

    def download(self, turn, what):
        text = self.saved(turn, f"Download {what} CSV").decode()
        assert text.startswith("\ufeff")
        return cells(text[1:])


def made(**fields):
    answers = [str(row[0]) for row in fields["table"].rows] if "table" in fields else ["Ada"]
    plain = {"question": "Who?", "status": "answered", "text": "Ada.", "confidence": 0.9, "route": "plan"}
    plain |= {"answers": answers, "answer_ids": answers, "evidence_total": len(fields.get("evidence", []))}
    return Answer(**plain | fields)


def cells(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def rows(table):
    return table.locator("tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )


def edges(shape):
    """The left and right pixel of an SVG shape, without its stroke."""
    return shape.evaluate("shape => (box => [box.x, box.x + box.width])(shape.getBBox())")
