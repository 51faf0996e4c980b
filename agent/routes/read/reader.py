"""The `read` route: understand, retrieve, let the model reason, and check what it says."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from agent.answering import declines
from agent.answering.answer import Answer
from agent.answering.predictions import chosen
from agent.answering.wording import listed
from agent.llm.messages import CUT_OFF
from agent.llm.messages import Reply as ModelReply
from agent.routes.read import model_steps
from agent.routes.read.backing import Backing
from agent.routes.read.checks import Checked, check
from agent.routes.read.finder import Finder
from agent.routes.read.gathering import Gathered
from agent.routes.read.kinds import Wanted
from agent.routes.read.prompt import Sheet, most_tokens, write_sheet
from agent.routes.read.reply import Reply, read_prose, read_reply
from agent.routes.read.steps import Steps
from agent.routes.read.summaries import check_summary
from agent.routes.read.wording import Wording
from agent.settings import Settings
from agent.understanding.decision import Decision
from agent.understanding.linked import Linked
from agent.understanding.unmatched import nearest
from indices.time.value import Time
from retriever.execution.session import LocalSession

if TYPE_CHECKING:
    from agent.llm.client import ModelClient

ADAPTER = "reasoner"
"""The part of an index that holds a tuned reasoner."""
SERVED_NAME = "tkgqa-reasoner"
_CANDIDATES = 5


@dataclass(frozen=True, slots=True)
class Draft:
    """What the model was shown and what it said. It is not asked when no fact could back an answer."""

    gathered: Gathered
    sheet: Sheet
    reply: ModelReply | None
    prediction: Answer | None = None
    """That of the predict route, if the model was shown its candidates."""


class Reader:
    def __init__(self, finder: Finder, settings: Settings, client: ModelClient) -> None:
        self.finder = finder
        self._settings = settings
        self._client = client

    def read(
        self,
        linked: Linked,
        history: Sequence[str],
        picks: Sequence[str],
        session: LocalSession,
        prediction: Answer | None = None,
    ) -> Draft | Answer:
        """A draft for `verify`, or the reason that the facts cannot even be looked for."""
        settings, knowledge = self._settings, self.finder.knowledge
        steps = self.finder.steps(linked, session, history, picks)
        if steps.unplaced:
            close = tuple(nearest(knowledge, steps.unplaced))
            decision = Decision("not_understood", 0.0, unplaced=steps.unplaced, nearest=close)
            return declines.not_understood(steps.question, decision, knowledge.graph, "read")
        if steps.choices:
            decision = Decision("ambiguous", 0.0, choices=steps.choices)
            return declines.ambiguous(
                steps.question, decision, picks, knowledge.graph, settings.max_names, "read"
            )
        if steps.unchecked:
            words = listed([f'"{word}"' for word in steps.unchecked], settings.max_names)
            cause = f"I did not understand the question: a model's reading of {words} cannot be checked."
            return declines.refused(steps.question, cause, "read")
        if settings.decomposer == "model" and (steps.classes.complex or steps.anchor):
            steps = self._split_by_model(steps, linked.question.as_of, session)
        gathered = self.finder.gather(steps, session, settings.top_k)
        is_for_entities = steps.classes.wants == "entity" and not gathered.query.broad
        likely = prediction.predictions[:_CANDIDATES] if prediction and is_for_entities else []
        sheet = write_sheet(gathered, session, settings.prompt_tokens, likely)
        backing = Backing(self.finder.index, session, gathered, sheet)
        possible = gathered.found.hits if gathered.query.broad else backing.could_answer()
        reply = self.ask_model(sheet, session) if possible or likely else None
        return Draft(gathered, sheet, reply, prediction if likely else None)

    def ask_model(self, sheet: Sheet, session: LocalSession) -> ModelReply:
        attached = ADAPTER in self.finder.index.parts.cards()
        return self._client.chat(
            sheet.messages,
            max_tokens=self._settings.reply_tokens,
            model=self._settings.reasoner_model,
            preferred=SERVED_NAME if attached or not self._settings.llm_model else None,
            check_stop=session.check_stop,
        )

    def verify(self, draft: Draft, as_of: Time, session: LocalSession) -> Answer:
        wording = Wording(draft.gathered, draft.sheet, session, self._settings)
        if draft.reply is None:
            backing = Backing(self.finder.index, session, draft.gathered, draft.sheet)
            return wording.nothing(backing.is_absent(), backing.doubtful())
        if draft.reply.is_cut:
            return wording.declined(CUT_OFF)
        if draft.gathered.query.broad:
            return wording.summary(check_summary(read_prose(draft.reply.content), draft.sheet, as_of))
        if (reply := read_reply(draft.reply.with_reasoning)) is None:
            return wording.declined("The model's reply held no answer in the form that was asked for.")
        if not reply.answers:
            return wording.declined("The model found no answer among the facts that were retrieved.")
        backed = checked(self.finder, draft.gathered, draft.sheet, reply, session)
        if not backed.answers and draft.prediction:
            given = [draft.sheet.spellings.restore(answer) for answer in reply.answers]
            if picked := chosen(draft.prediction, given, _CANDIDATES):
                return picked
        return wording.answers(backed)

    def _split_by_model(self, steps: Steps, as_of: Time, session: LocalSession) -> Steps:
        messages = model_steps.splitting_prompt(steps.question)
        if most_tokens(messages) > self._settings.prompt_tokens:
            return steps
        reply = self._client.complete(
            messages,
            max_tokens=model_steps.MAX_TOKENS,
            model=self._settings.llm_model or self._settings.reasoner_model,
            check_stop=session.check_stop,
        )
        parts = model_steps.read_parts(reply)
        return self.finder.in_parts(steps, parts, as_of, session) if parts else steps


def checked(finder: Finder, gathered: Gathered, sheet: Sheet, reply: Reply, session: LocalSession) -> Checked:
    wanted = Wanted(finder.knowledge, gathered.steps, session)
    given = [sheet.spellings.restore(answer) for answer in reply.answers]
    return check(Backing(finder.index, session, gathered, sheet), wanted, given, reply.cited)
