"""Results with tracks. Nothing can be asked later, so each carries all that pointing at it shows."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from tokenloupe import limits, workers
from tokenloupe.analysis.explanation import Explanation, most_telling
from tokenloupe.api import output
from tokenloupe.api.views import FinishedCompare, FinishedExplore
from tokenloupe.chat.trace import ChatTrace
from tokenloupe.config.source import Source
from tokenloupe.inputs.records import without_surrogates
from tokenloupe.pipeline.options import Options
from tokenloupe.pipeline.trace import Trace
from tokenloupe.render.markup import Child, h, join, notice
from tokenloupe.render.notebook import plain_spans, plain_stages, plain_steps
from tokenloupe.render.panels.decisions import decisions
from tokenloupe.render.panels.summary import failure
from tokenloupe.replay.checked import Explained
from tokenloupe.workbench.scene import Canvas, Track
from tokenloupe.workbench.stage_tracks import stage_tracks
from tokenloupe.workbench.views.base import Scene

# Inspecting a span takes time in proportion to the whole text, so a very long text shows fewer.
_INSPECTED_CHARACTERS = 20_000_000
_FEWEST_SPANS = 20
_PLAIN_SPANS = 100
# One grapheme can hold any number of tokens.
_MOST_IDS = 50_000
_MOST_STEPS = 2000
_CLICK = "Click a part to replay the model on it."
_POINT = "Point at a token, or select one with the arrow keys, to inspect it."


def encoding(source: Source, encoded: Trace | ChatTrace, options: Options) -> str:
    view = FinishedExplore([source], [encoded], options)
    outcome = view.current()
    trace = encoded if isinstance(encoded, Trace) else encoded.trace
    scene, spans, size = view.scene(outcome, {}), outcome.canvas.spans(trace), len(trace.text)
    most = min(limits.NOTEBOOK_SPANS, max(_FEWEST_SPANS, _INSPECTED_CHARACTERS // (size + 1)))
    end = min(int(spans.bounds[: most + 1][-1]), limits.NOTEBOOK_CHARACTERS)
    shown = _start_of(scene, outcome.canvas.text, end)
    starts = spans.bounds[spans.bounds < end].tolist()
    rows = [mark["row"] for mark in shown["tracks"][0]["marks"] if "row" in mark]
    details = {
        "starts": starts,
        "panels": [[view.panel_inspector({"position": start})] for start in starts],
        "rows": {row: [view.panel_inspector({"row": row})] for row in rows},
        "hint": h("p.muted", _POINT),
    }
    slots = scene["slots"]
    trained = encoded.trained if isinstance(encoded, ChatTrace) else None
    plain = plain_spans(trace, spans, shown["tracks"][0], min(len(starts), _PLAIN_SPANS), trained)
    main = (
        h("div.summary", h("b", h("bdi", source.name)), slots["summary"]),
        slots["failure"],
        _tracks("Token spans", plain),
        _only_part(0, end, size),
        slots["flags"],
        view.panel_notes({}),
    )
    body = h("div.columns", h("div.main", main), _details("div.inspector"))
    return output.html(body, {"scene": shown, "details": details, "showIds": view.shows_ids})


def comparison(traces: dict[Source, Trace]) -> str:
    view = FinishedCompare(list(traces), list(traces.values()))
    outcome = view.current()
    scene, canvas = view.scene(outcome, {}), outcome.canvas
    end = min(len(canvas.text), limits.NOTEBOOK_SPANS)
    shown = _start_of(scene, canvas.text, end)
    panels = [[view.panel_inspector({"position": position})] for position in range(end)]
    plain = (
        join(
            h("b", h("bdi", source.name)),
            plain_spans(trace, canvas.spans(trace), track, min(len(track["counts"]), _PLAIN_SPANS)),
        )
        for (source, trace), track in zip(traces.items(), shown["tracks"], strict=True)
    )
    main = (
        h("div.summary", scene["slots"]["summary"]),
        _tracks("One track for each tokenizer", plain),
        _only_part(0, end, len(canvas.text)),
        scene["slots"]["failure"],
    )
    body = h("div.columns.wide", h("div.main", main), _details("div.inspector"))
    details = {"starts": list(range(end)), "panels": panels, "rows": {}, "hint": view.panel_inspector({})}
    return output.html(
        join(body, view.panel_figures({})), {"scene": shown, "details": details, "showIds": view.shows_ids}
    )


def explanation(
    source: Source, trace: Trace, found: Explanation, replays: list[Explained], notes: Sequence[str]
) -> str:
    problems = join(failure(source.name, trace), (notice("info", h("p", note)) for note in notes))
    if not found.stages:
        return output.html(problems)
    description, text = workers.describe(source), without_surrogates(trace.text[: found.end])
    scene = Canvas(text[found.start :]).scene(stage_tracks(text, found), aligned=True) | {"offset": found.start}

    def steps_of(explained: Explained) -> list[Markup]:
        """Past its share of the steps, a replay jumps to the last."""
        last = len(explained.replay.steps) - 1 if explained.replay else 0
        steps = [*range(min(last, _MOST_STEPS // len(replays))), last]
        return [decisions(description, explained, step) for step in steps]

    panels = list(map(steps_of, replays))
    position = most_telling(trace, found)
    chosen = found.piece_at(position)
    # As in `piece_at`, what lies between two pieces goes with the later.
    starts = [0, *(piece.end for piece in found.pieces[:-1])]
    stages = join(
        _tracks("One track for each stage", plain_stages(found.stages), "div.tracks.stages"),
        _only_part(found.start, found.end, len(trace.text)),
    )
    outcome = plain_steps(description, replays[found.pieces.index(chosen)]) if chosen else None
    body = join(problems, h("div.explanation", h("div", stages), h("div", _details("div.decisions", outcome))))
    details = {"starts": starts, "panels": panels, "rows": {}, "hint": h("p.muted", _CLICK)}
    return output.html(body, {"scene": scene, "details": details, "showIds": True, "selected": position})


def _tracks(label: str, plain: Child, element: str = "div.tracks") -> Markup:
    """The script puts the tracks in the place of `plain`."""
    return join(h("div", plain, data_plain=True), h(element, data_testid="tracks", aria_label=label, hidden=True))


def _details(element: str, plain: Child = None) -> Markup:
    return h(element, plain, data_details=True, aria_live="polite")


def _only_part(start: int, end: int, size: int) -> Markup | None:
    return h("p.why", f"Characters {start:,}–{end:,} of {size:,} are drawn.") if end - start < size else None


def _start_of(scene: Scene, text: str, end: int) -> Scene:
    tracks = [_track_up_to(track, end, end == len(text)) for track in scene["tracks"]]
    starts, ends = scene["stops"]["starts"], scene["stops"]["ends"]
    kept = {key: scene[key] for key in ("markStops", "secondStart") if key in scene}
    stops = starts[starts < end], ends[starts < end]
    return Canvas(without_surrogates(text[:end])).scene(tracks, scene["aligned"], stops) | kept


def _track_up_to(track: Track, end: int, is_whole: bool) -> Track:
    count = int(np.searchsorted(track["bounds"], end))
    columns = {key: track[key][:count] for key in ("flags", "first", "counts", "roles") if track.get(key) is not None}
    ids = track["ids"][: min(int((columns["first"] + columns["counts"]).max(initial=0)), _MOST_IDS)]
    used = set(ids.tolist())
    return (
        track
        | columns
        | {
            "bounds": np.minimum(track["bounds"][: count + 1], end),
            "ids": ids,
            "marks": [mark for mark in track.get("marks", ()) if is_whole or mark["at"] < end][: limits.NOTEBOOK_SPANS],
            "rewrites": {token_id: text for token_id, text in track.get("rewrites", {}).items() if token_id in used},
        }
    )
