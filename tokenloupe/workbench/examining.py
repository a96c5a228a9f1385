"""Fetching and loading a tokenizer that is to be added. This is no action, so that typing need not wait for it."""

from collections.abc import Iterator
from concurrent.futures import wait
from dataclasses import dataclass, field
from pathlib import PurePath

from markupsafe import Markup

from tokenloupe.config.formats import NeedsAnswer
from tokenloupe.errors import Refusal
from tokenloupe.opening import open_files
from tokenloupe.render.controls import row
from tokenloupe.render.markup import h, notice, prose
from tokenloupe.text import named, shorten, visible
from tokenloupe.workbench.answers import Message
from tokenloupe.workspace.jobs import Job, Progress
from tokenloupe.workspace.own_tokenizers import entry_for, fetched_entry
from tokenloupe.workspace.state import OwnTokenizer
from tokenloupe.workspace.stored import as_stored
from tokenloupe.workspace.tab import Tab

_PROGRESS_SECONDS = 0.2


@dataclass(frozen=True)
class Candidate:
    name: str
    files: dict[str, str] | None = None
    """The digests of uploaded files, by their paths. Without any, `name` is fetched."""
    answers: dict[str, str] = field(default_factory=dict)


def examine(tab: Tab, candidate: Candidate) -> Iterator[Message]:
    """Raises `FileMissing` at once. The messages are progress, and then an entry or a notice."""
    files = {path: tab.files.get(digest).data for path, digest in (candidate.files or {}).items()}

    def work(progress: Progress) -> OwnTokenizer:
        if not files:
            return fetched_entry(
                tab.files, candidate.name, tab.is_owner, candidate.answers, lambda share: progress.update(share, "")
            )
        name = PurePath(candidate.name).stem if candidate.name in files else candidate.name
        name = visible(shorten(name or "upload", 60), keep_spaces=True)
        return entry_for(tab.files, open_files(name, files, answers=candidate.answers))

    def messages() -> Iterator[Message]:
        job = Job(None, work)
        while wait([job.future], _PROGRESS_SECONDS).not_done:
            yield {"share": job.progress.share}
        try:
            yield {"entry": as_stored(job.future.result())}
        except NeedsAnswer as asked:
            yield {"notice": _question(candidate, asked)}
        except Refusal as refusal:
            lead = f"{named(candidate.name)} was not added. " if files else ""
            yield {"notice": notice("error", h("p", prose(f"{lead}{refusal}")))}

    return messages()


def _question(candidate: Candidate, asked: NeedsAnswer) -> Markup:
    options = (h("option", choice or "Choose…", value=choice) for choice in ("", *asked.choices))
    choice = h("select.control", options, name="choice", aria_label=asked.wording, required=not asked.free_text)
    own = h("input.field", name="own", placeholder="Or your own", aria_label="Your own answer")
    return h(
        "form",
        notice("info", h("p", prose(asked.reason), " ", h("b", prose(asked.wording)))),
        row(choice, own if asked.free_text else None, h("button.button.primary", "Open")),
        data_form="answer",
        data_key=asked.key,
        data_candidate=as_stored(candidate),
    )
