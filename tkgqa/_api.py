"""The public Python names."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from datetime import date
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent.answering.answer import Answer
from agent.evaluation.evaluating import EvaluatingAgent
from agent.fitness.examiner import Examiner, Verdict
from agent.resources import Resources
from agent.settings import Settings
from indices.errors import InputError
from indices.index import Index
from indices.options import BuildOptions
from indices.progress import Progress, silent

if TYPE_CHECKING:
    from indices.history.moments import KnownAt
    from indices.updating.changes import Compare
    from indices.updating.committing import Change

__all__ = ["Agent", "Answer", "InputError", "check_model", "index", "open"]

Inputs = Any
"""A path, a database URL or a data frame, or a list of them."""
Consent = bool | Callable[[str], bool]
"""A function is told what would be deleted, and says whether to go on."""
_CHANGES_GIVEN = 100


class Agent(EvaluatingAgent):
    """Answers questions over one index. Any number of threads may share it. Made by `open` or `index`."""

    def add(
        self, files: Inputs, *, keep_both: bool = False, progress: Progress | None = None, **options: Any
    ) -> dict[str, int]:
        """Add the facts and rows in files or frames. One with a known key corrects, unless `keep_both`.

        The options are `tkgqa add`'s. It counts those `added`, `removed`, `closed` and `unchanged`.
        """
        from indices.updating.changes import addition

        given = BuildOptions.given(options, for_update=True)
        return self._update(addition(_inputs(files), given, progress or silent, keep_both), progress).counts()

    def remove(self, files: Inputs, *, progress: Progress | None = None, **options: Any) -> dict[str, int]:
        """Remove the facts and rows in files or frames. It is otherwise as `add`."""
        from indices.updating.changes import removal

        given = BuildOptions.given(options, for_update=True)
        return self._update(removal(_inputs(files), given, progress or silent), progress).counts()

    def close_fact(
        self, subject: str, relation: str, object: str | None = None, *, end: str | date
    ) -> dict[str, int]:
        """Give an end to an ongoing fact. The object may be left out if only one is ongoing."""
        from indices.updating.closing import closing

        return self._update(closing(subject, relation, object, str(end)), None).counts()

    def sync(
        self,
        files: Inputs = (),
        *,
        dry_run: bool = False,
        yes: Consent = False,
        progress: Progress | None = None,
        **options: Any,
    ) -> dict[str, Any]:
        """Make the index match its sources, or those that are named, as they are now.

        Deleting most of a source is an error without `yes`. It counts what is `added`, `corrected` and
        `removed`, in all and in `tables`, and gives the `version` and the first `changes`.
        """
        from indices.updating.syncing.comparing import syncing

        flags = BuildOptions.given(options, for_update=True).chosen
        compare = syncing(_inputs(files), flags, _asking(yes or dry_run), progress or silent)
        if not dry_run:
            return self._described(self._update(compare, progress))
        self._resources.index.need_facts("An update")
        self._resources.index.need_latest("An update")
        latest = self._resources.index.reopened()
        return self._described(compare(latest)) | {"version": latest.versions[-1].number}

    def undo(self, *, progress: Progress | None = None) -> dict[str, Any]:
        """Take back the last change, as a new version. It gives what `sync` does, and `restored`."""
        from indices.updating.undoing import undoing

        change = self._update(undoing, progress)
        return self._described(change) | {"restored": change.restores}

    def history(self, name: str | None = None) -> list[dict[str, Any]]:
        """The versions or, with a `name`, the changes about it. The oldest comes first."""
        from indices.history.listing import changes_about, versions_of

        index = self._resources.index
        return versions_of(index) if name is None else changes_about(index, name)

    def prune(self, before: KnownAt, *, progress: Progress | None = None) -> int:
        """Delete the versions before this version or time, and give their number."""
        from indices.groups.store import PART as GROUPS
        from indices.updating.erasing.commands import prune

        changed, count = prune(self._resources.index, before, progress or silent)
        self._go_over(changed, bool(changed.parts.stored(GROUPS)), progress)
        return count

    def erase(
        self,
        name: str,
        *,
        yes: Consent = True,
        all: bool = False,
        forget: bool = False,
        progress: Progress | None = None,
    ) -> dict[str, Any]:
        """Remove a thing from every version and every derived file. With `all`, every thing of that name.

        It counts the `facts`, `rows`, `cells` and taught `phrases` that went, and lists the `parts`,
        `conversations` and `sources` that may still hold it. `still_named` tells whether a longer name or a
        heading has it. With `forget`, those conversations are deleted.
        """
        from indices.groups.store import PART as GROUPS
        from indices.updating.erasing.commands import erase
        from tkgqa._traces import clear_derived, traces_of

        was_embedded = GROUPS in self._resources.index.manifest.parts
        erased = erase(self._resources.index, name, all, _asking(yes), progress or silent)
        clear_derived(erased, self._resources.settings)
        self._go_over(erased.index, was_embedded, progress)
        return erased.erasure.counts() | traces_of(erased, self._resources.settings, forget)

    def _update(self, compare: Compare, progress: Progress | None) -> Change:
        from indices.groups.store import PART as GROUPS
        from indices.updating.changes import update

        changed, change = update(self._resources.index, compare, progress or silent)
        self._go_over(changed, bool(changed.parts.stored(GROUPS)), progress)
        return change

    def _go_over(self, changed: Index, embeds: bool, progress: Progress | None) -> None:
        from retriever.sparql.cache import drop_stores

        if changed is not self._resources.index:
            self._resources = self._resources.over(changed)
            drop_stores(self._resources.settings.home, changed.folder)
        if embeds and len(changed.facts):
            self.embed(progress=progress)

    def _described(self, change: Change) -> dict[str, Any]:
        edits = [own for own in change.edits or () if any(own.counts().values())]
        return change.summary() | {
            "version": self._resources.index.versions[-1].number,
            "tables": {own.table: own.counts() for own in edits if own.table is not None},
            "changes": list(islice(chain.from_iterable(own.listed() for own in edits), _CHANGES_GIVEN)),
        }

    def train_planner(
        self,
        questions: Path | str,
        *,
        seed: int = 0,
        minutes: float = 12,
        progress: Progress | None = None,
    ) -> dict[str, float]:
        """Adapt the planner to this graph from questions with answers, and store the result in the index."""
        from agent.evaluation.questions import read_questions
        from training.planner.adapt import train_planner

        self._resources.index.need_facts("Training the planner")
        if not minutes > 0:
            raise InputError(f"The minutes for training must be more than 0, not {minutes}.")
        examples = read_questions(questions)
        if not any(example.answers for example in examples):
            raise InputError(f"No question in {questions} has answers to learn from.")
        built, settings = self._resources.index, self._resources.settings
        figures = train_planner(built, examples, seed=seed, minutes=minutes, progress=progress)
        self._resources = Resources(Index.open(built.path, settings.encoder), settings)
        return figures


def open(directory: Path | str, **settings: Any) -> Agent:
    """An agent over an existing index. Settings given here override the `TKGQA_*` variables."""
    return Agent.open(directory, **settings)


def index(
    files: Inputs = (),
    out: Path | str | None = None,
    *,
    endpoint: str | None = None,
    sample: int | None = None,
    force: bool = False,
    progress: Progress | None = None,
    **options: Any,
) -> Agent:
    """Index files, folders, databases, Polars or pandas frames, or a SPARQL `endpoint`, in the folder `out`.

    It gives the agent. The options are `tkgqa index`'s. An index whose updates would be lost is
    replaced only with `force`.
    """
    from indices.building import build_index
    from retriever.sparql.cache import drop_stores

    settings = Settings.load(encoder=options.get("encoder") and str(options["encoder"]))
    given, paths = BuildOptions.given(options | {"encoder": settings.encoder}), _inputs(files)
    if out is None:
        raise InputError("Give the folder for the index as `out`.")
    if endpoint is None:
        if sample is not None:
            raise InputError("--sample goes with --endpoint.")
        built = build_index(paths, Path(out), given, progress, force)
        drop_stores(settings.home, built.folder)
        return Agent(Resources(built, settings))
    if paths:
        raise InputError("Give files or --endpoint, not both.")

    from retriever.remote.indexing import index_endpoint
    from retriever.sparql.engine import Limits

    limits = Limits(settings.max_query_length, settings.max_query_memory)
    built = index_endpoint(endpoint, Path(out), given, sample, progress, limits, force)
    return Agent(Resources(built, settings))


def check_model(**settings: Any) -> Verdict:
    """Try the model at `llm_url` on questions with known answers. The verdict is kept for later questions."""
    from agent.llm.client import ModelClient

    loaded = Settings.load(**settings)
    if loaded.llm_url is None:
        raise InputError("Give the model server's base URL, as --llm-url or TKGQA_LLM_URL.")
    client = ModelClient(loaded)
    return Examiner(loaded, lambda: client).examine()


def _asking(consent: Consent) -> Callable[[str], bool]:
    return consent if callable(consent) else lambda _: bool(consent)


def _inputs(files: Inputs) -> list[Any]:
    from indices.reading.frames import is_frame

    is_one = is_frame(files) or isinstance(files, str | dict) or not isinstance(files, Iterable)
    return [files] if is_one else list(files)
