"""The model's loop. `propose` takes one step, and `verify` judges the reply that ends it."""

from __future__ import annotations

import json
import time
from collections.abc import Collection
from dataclasses import replace

from agent.answering.offers import Language
from agent.llm.errors import ModelServerError
from agent.llm.messages import Reply, metered
from agent.resources import Resources
from agent.routes.model import settling
from agent.routes.model.concluding import Concluder
from agent.routes.model.endings import ENDINGS
from agent.routes.model.fitness import Judge
from agent.routes.model.guide import guide_for
from agent.routes.model.loop import Loop, assistant_message, tool_message
from agent.routes.model.prompt import Prompter
from agent.routes.protocol import Attempt, Draft, Earlier
from agent.tools.overview import Describer
from agent.understanding.turn import Turn

_REPLY_TOKENS = 1000
_CALLS_A_STEP = 5
_CHARACTERS_A_TOKEN = 3
_LAST_STEP = "This is your last step. Call answer, offer_choices or cannot_answer."


class ModelRoute:
    """Threads may share it. With `only`, it writes that language, for the `sparql` route."""

    def __init__(
        self,
        resources: Resources,
        describer: Describer,
        optional_tools: Collection[str],
        judge: Judge | None = None,
        only: Language | None = None,
    ) -> None:
        self._resources, self._judge = resources, judge
        self._guide = guide_for(resources, optional_tools, only)
        self._prompter = Prompter(resources, describer, self._guide)
        settings = resources.settings
        self._model = (
            settings.planner_model
            if not only
            else settings.sparql_model or settings.llm_model or settings.planner_model
        )
        self._name = "sparql" if only else "plan"

    def propose(self, turn: Turn, draft: Draft | None, earlier: Earlier) -> Draft:
        local = self._local(earlier)
        try:
            if isinstance(draft, Loop):
                return self._step(turn, draft.with_outputs(), local)
            may_lead = self._judge is None or self._judge.is_fit(turn.stop)
            if not may_lead and local and local.answer.status != "not_understood":
                return local
            messages = (
                {"role": "system", "content": self._guide.text},
                {"role": "user", "content": self._prompter.write(turn)},
            )
            deadline = time.monotonic() + self._resources.settings.model_time_limit
            return self._step(turn, Loop(messages=messages, deadline=deadline, may_lead=may_lead), local)
        except ModelServerError as error:
            if standing := settling.unconfirmed(local, str(error)):
                return standing
            raise

    def verify(self, turn: Turn, draft: Draft, earlier: Earlier) -> Draft:
        if not isinstance(draft, Loop):
            return draft
        concluder = Concluder(self._resources, turn, self._guide.languages, self._local(earlier), self._name)
        return concluder.conclude(draft)

    def _local(self, earlier: Earlier) -> Attempt | None:
        return dict(earlier).get("plan") if self._name == "plan" else None

    def _step(self, turn: Turn, loop: Loop, local: Attempt | None) -> Draft:
        settings = self._resources.settings
        if limit := self._limit_reached(loop):
            return settling.failed(turn, local, f"The model found no answer within {limit}.", self._name)
        messages, tools = loop.messages, self._guide.tools
        if loop.steps and loop.steps + 1 == settings.max_model_steps:
            messages, tools = (*messages, {"role": "user", "content": _LAST_STEP}), tools[: len(ENDINGS)]
        with metered() as usage:
            reply = self._resources.client.chat(
                messages,
                tools=tools,
                model=self._model,
                max_tokens=_REPLY_TOKENS,
                grammar=self._guide.grammar,
                check_stop=turn.session.check_stop,
            )
        if reply.is_cut:
            cause = "The model's reply was cut off, at TKGQA_LLM_MAX_TOKENS or at the end of its context."
            return settling.failed(turn, local, cause, self._name)
        reply = replace(reply, tool_calls=reply.tool_calls[:_CALLS_A_STEP])
        messages = (*messages, assistant_message(reply))
        tokens = (
            usage.prompt_tokens + usage.completion_tokens or len(json.dumps(messages)) // _CHARACTERS_A_TOKEN
        )
        return self._dispatched(
            replace(loop, messages=messages, steps=loop.steps + 1, tokens=loop.tokens + tokens), reply
        )

    def _dispatched(self, loop: Loop, reply: Reply) -> Loop:
        """An ending beside other calls was written without their results, so it is not taken."""
        usable = [name for name in self._guide.tool_names if name not in ENDINGS]
        calls = tuple(call for call in reply.tool_calls if call.name in usable)
        if not calls:
            return replace(loop, ending=reply)
        others = (call for call in reply.tool_calls if call.name not in usable)
        passed_over = [
            tool_message(call, "Not run. Call it alone, if it is a listed tool.") for call in others
        ]
        return replace(loop, calls=calls, messages=(*loop.messages, *passed_over))

    def _limit_reached(self, loop: Loop) -> str | None:
        settings = self._resources.settings
        if loop.steps >= settings.max_model_steps:
            return f"{settings.max_model_steps} steps (TKGQA_MAX_MODEL_STEPS)"
        if loop.tokens >= settings.max_model_tokens:
            return f"{settings.max_model_tokens:,} tokens (TKGQA_MAX_MODEL_TOKENS)"
        if loop.steps and time.monotonic() >= loop.deadline:
            return f"{settings.model_time_limit:g} s (TKGQA_MODEL_TIME_LIMIT)"
        return None
