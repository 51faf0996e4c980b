"""The `read` route's answers."""

from __future__ import annotations

from collections.abc import Sequence

from agent.answering.answer import Answer, Status
from agent.answering.wording import counted, listed, noted, period, sentence, undecided
from agent.routes.read.checks import Checked
from agent.routes.read.gathering import Gathered, time_limits, time_windows
from agent.routes.read.prompt import Sheet
from agent.routes.read.summaries import Summary
from agent.settings import Settings
from retriever.execution.notes import no_end
from retriever.execution.session import LocalSession
from retriever.result import Evidence

CONFIDENCE = 0.5
"""A model gives no probability that can be trusted, so all its checked answers get the same."""
_LIMITS_TOLD = 3


class Wording:
    def __init__(self, gathered: Gathered, sheet: Sheet, session: LocalSession, settings: Settings) -> None:
        self._gathered = gathered
        self._sheet = sheet
        self._session = session
        self._settings = settings

    def answers(self, checked: Checked) -> Answer:
        if not checked.answers:
            return self.declined(
                "No retrieved fact backs the model's answer, or it is not what was asked for."
            )
        answers = [backed.answer for backed in checked.answers]
        told = (
            [period(answer) for answer in answers]
            if self._gathered.steps.classes.wants == "time"
            else answers
        )
        text = sentence(listed(told, self._settings.max_names))
        rows = [*(row for backed in checked.answers for row in backed.rows), *self._gathered.anchor_rows]
        return self._answer(
            "answered", "Yes." if answers == ["yes"] else text, rows, checked.notes
        ).model_copy(update={"answers": answers, "answer_ids": [backed.id for backed in checked.answers]})

    def summary(self, summary: Summary) -> Answer:
        if not summary.text:
            return self.declined("The model's summary was not backed by the facts that it cited.")
        notes = []
        if (seen := len(self._sheet.rows)) < (matching := self._gathered.found.facts):
            notes.append(f"the model saw {seen:,} of {matching:,} matching facts")
        if summary.dropped:
            notes.append(
                f"{counted(summary.dropped, 'sentence', 'sentences')} that no fact backs was left out"
            )
        return self._answer("answered", summary.text, summary.rows, notes).model_copy(
            update={"answers": [summary.text], "answer_ids": [summary.text], "summary": True}
        )

    def nothing(self, is_absent: bool, doubtful: Sequence[Evidence]) -> Answer:
        """For when no fact could back an answer. That shows an absence only if one relation was sought."""
        steps, query, found = self._gathered.steps, self._gathered.query, self._gathered.found
        if steps.anchor and not self._gathered.anchor_rows:
            return self._answer("no_facts", f'I found no dated fact for "{steps.anchor.words}".')
        if not is_absent or (found.hits and (len(query.relations) != 1 or len(query.names) > 2)):
            return self.declined("None of the facts that were retrieved could back an answer.")
        if doubtful:
            unknown = self._answer("no_facts", undecided(self._sought(), doubtful))
            return unknown.model_copy(update={"nearby": list(doubtful)})
        text = sentence(f"I found no facts for {self._sought()}")
        counts = steps.form == "how many" and not steps.asks_length
        absent = "no" if steps.form == "yes/no" else "0" if counts else None
        if absent is None or query.broad or len(query.relations) != 1:
            return self._answer("no_facts", text)
        told = {"answers": [absent], "answer_ids": [absent], "reading": self._sought()}
        return self._answer("answered", f"{absent.capitalize()}. {text}").model_copy(update=told)

    def declined(self, cause: str) -> Answer:
        return self._answer("not_understood", cause)

    def _sought(self) -> str:
        limits = time_limits(self._gathered.query, self._session)
        return ", ".join([f'"{self._gathered.query.text}"', *filter(None, [listed(limits, _LIMITS_TOLD)])])

    def _answer(
        self, status: Status, text: str, rows: Sequence[int] = (), notes: Sequence[str] = ()
    ) -> Answer:
        rows = list(dict.fromkeys(rows))
        evidence = self._session.cite(
            rows[: None if self._gathered.query.broad else self._settings.max_evidence]
        )
        if ongoing := [fact for fact in evidence if fact.ongoing]:
            first = ongoing[0]
            notes = [*notes, *no_end(first.subject, first.relation, first.object, len(ongoing))]
        seen = counted(len(self._sheet.rows), "fact", "facts")
        reading = f"{self._sought()}, answered by a model from {seen}"
        return Answer(
            question=self._gathered.steps.question,
            status=status,
            text=noted(text, notes),
            reading=reading if status == "answered" else None,
            confidence=0.0 if status == "not_understood" else CONFIDENCE,
            route="read",
            evidence=evidence,
            evidence_total=len(rows),
            windows=time_windows(self._gathered.query, self._session),
            notes=list(notes),
        )
