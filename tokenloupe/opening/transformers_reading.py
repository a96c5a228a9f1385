"""A folder as transformers loads it, checked against transformers itself and against the folder's tokenizer.json."""

import tempfile
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from tokenloupe import workers
from tokenloupe.config.declared import Declared
from tokenloupe.config.hub_names import parse_hub_name
from tokenloupe.config.source import Disagreement, Source
from tokenloupe.errors import Refusal
from tokenloupe.opening.auto_tokenizer import Built, build
from tokenloupe.opening.probes import Result, listed_ids, probe_texts, results_of, results_of_file
from tokenloupe.text import named, quoted
from tokenloupe.workers import Cancel


def as_transformers_loads(folder: Source, declared: Declared, cancel: Cancel | None) -> Source:
    """`folder.data` is the folder's tokenizer.json, or empty. Raises a `Refusal` with transformers' reason."""
    texts = probe_texts(declared.tokens)
    on_hub = parse_hub_name(folder.location) if folder.origin == "hub" else None
    path = on_hub.repository if on_hub else "model"
    loads: list[Future[tuple[Built, Source, list[Result | None]]]] = []

    def load(built: Built) -> tuple[Built, Source, list[Result | None]]:
        source = replace(folder, data=built.data, reading="transformers", facts=built.facts, runtime=built.runtime)
        return built, source, workers.run(results_of, source, list(built.results), cancel=cancel)

    # Made here, so that it is removed even if the worker is killed.
    with tempfile.TemporaryDirectory(prefix="tokenloupe-") as scratch, ThreadPoolExecutor(1) as beside:
        from_file = beside.submit(_results_of_file, folder.data, texts, cancel)
        arguments = dict(folder.files), declared.facts, texts, scratch, path
        workers.run_transformers(
            build, *arguments, cancel=cancel, on_progress=lambda built: loads.append(beside.submit(load, built))
        )
    built, source, shown = loads[0].result()
    disagreements = (
        Disagreement(text, file.ids, theirs.ids)
        for text, file in zip(texts, from_file.result(), strict=False)
        if file and (theirs := built.results[text]) and file.ids != theirs.ids
    )
    notes = (*folder.notes, *built.notes, *_departures(built, shown))
    return with_disagreement(replace(source, notes=notes), next(disagreements, None))


def with_disagreement(source: Source, found: Disagreement | None) -> Source:
    if not found:
        return source
    shown = "as transformers loads it" if source.reading == "transformers" else "as the file has it"
    note = (
        f"`tokenizer.json` and transformers differ: {quoted(found.text)} is {listed_ids(found.file_ids)} by the file,"
        f" and {listed_ids(found.transformers_ids)} by transformers. The tokenizer is shown {shown}."
    )
    return replace(source, disagreement=found, notes=(*source.notes, note))


def _results_of_file(data: bytes, texts: list[str], cancel: Cancel | None) -> list[Result | None]:
    try:
        return workers.run_plain(results_of_file, data, texts, cancel=cancel) if data else []
    except Refusal:
        return []


def _departures(built: Built, shown: list[Result | None]) -> Iterator[str]:
    """Some classes do work in Python around their pipeline, which no tokenizer.json can hold."""
    kind = named(built.facts.tokenizer_class)
    cases = [(text, ours, theirs) for (text, theirs), ours in zip(built.results.items(), shown, strict=True) if ours]
    if cases and not any(theirs for _, _, theirs in cases):
        yield f"{kind} does not take plain text. Its pipeline is shown without the work that the class does in Python."
        return
    for text, ours, theirs in cases:
        if not theirs or theirs.ids != ours.ids:
            given = listed_ids(theirs.ids) if theirs else "an error"
            yield (
                f"{kind} does work in Python that is not shown: it gives {given} for"
                f" {quoted(text)}, where its pipeline gives {listed_ids(ours.ids)}."
            )
            break
    for _, ours, theirs in cases:
        if theirs and theirs.ids == ours.ids and theirs.decoded != ours.decoded:
            yield (
                f"{kind} decodes in Python: it gives {quoted(theirs.decoded, 120)} for {listed_ids(ours.ids)}, where"
                f" its pipeline gives {quoted(ours.decoded, 120)}."
            )
            break
