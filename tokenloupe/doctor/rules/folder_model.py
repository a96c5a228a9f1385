"""Whether the tokenizer fits the model: its embeddings, its positions, and the ids that its configs hold."""

from collections.abc import Iterator
from itertools import dropwhile, takewhile

from tokenloupe.analysis.model_settings import GENERATION_CONFIG, ids_in, rendered_sample
from tokenloupe.chat.samples import ANSWER
from tokenloupe.config.embeddings import embedding_in_config
from tokenloupe.config.model_files import MODEL_CONFIG, TOKENIZER_CONFIG
from tokenloupe.config.vocabulary import pointer_to
from tokenloupe.doctor.examined import Examined
from tokenloupe.doctor.findings import Finding, Fix, examples, rule
from tokenloupe.doctor.rules.folder_tokens import pad_with
from tokenloupe.doctor.rules.ids import inserted_tokens
from tokenloupe.editing.operations import put
from tokenloupe.text import counted, named, quoted

_HOLDING_IDS = ("_token_id", "_token_ids", "_token_index", "suppress_tokens")
_ALWAYS_USED = ("pad_token", "eos_token", "bos_token", "unk_token", "cls_token", "sep_token")


@rule("Each id has a row in the model's embeddings", of_folder=True)
def id_beyond_embeddings(examined: Examined) -> Iterator[Finding]:
    """A token that was added without `resize_token_embeddings` has no row, and the model fails on it. It is an error
    for a token that ordinary use brings, and a warning for a special token that a text must spell out. For padding,
    the fix pads with a token that has a row. Tokenloupe never changes weights."""
    facts = examined.folder.facts
    if not (embedding := facts.embedding):
        return
    beyond = {spelling: token_id for spelling, token_id in examined.entries if token_id >= embedding.rows}
    if not beyond:
        return
    rare = {token.content for token in examined.description.added if token.special}
    rare -= {*map(facts.special_tokens.get, _ALWAYS_USED), *(spelling for spelling, _, _ in inserted_tokens(examined))}
    rare -= {token for token in rare & beyond.keys() if any(token in text for text in facts.chat_templates.values())}
    first, *_ = ranked = sorted(beyond, key=lambda spelling: (spelling in rare, beyond[spelling]))
    which = f"the pad token {quoted(first)}" if first == facts.pad_token else examined.shown(first)
    more = f" So it is with {examples(ranked[1:], examined.shown)}." if ranked[1:] else ""
    message = (
        f"The model has {counted(embedding.rows, 'embedding row')}, by {named(embedding.key)} in"
        f" {named(embedding.file)}, so it fails on {which}, which has id {beyond[first]}.{more} Resize the"
        f" embeddings to {max(beyond.values()) + 1:,} rows."
    )
    entries = zip(examined.entries, examined.reach.witnesses, strict=True)
    witness = next((text for (spelling, _), text in entries if spelling == first), None)
    fix = None
    if first == facts.pad_token and rare.issuperset(ranked[1:]):
        others = (token for token in (facts.unknown_token, facts.end_token) if token and token not in beyond)
        fix = pad_with(examined, next(others, None))
    pointer = pointer_to(*embedding.key.split(".")) if embedding.file == MODEL_CONFIG else ""
    yield Finding("warning" if first in rare else "error", message, pointer, witness, fix, file=embedding.file)


@rule("config.json states the rows that the weights have", of_folder=True)
def vocabulary_size_wrong(examined: Examined) -> Iterator[Finding]:
    """A model is built with `vocab_size` rows, and most refuse weights with another number. The fix writes the
    weights' number into the config."""
    real, stated = examined.folder.facts.embedding, embedding_in_config(examined.folder.settings[MODEL_CONFIG])
    if real and stated and real.rows != stated.rows:
        message = (
            f"`{stated.key}` is {stated.rows:,}, but {named(real.key)} in {named(real.file)} has {real.rows:,} rows."
        )
        pointer = pointer_to(*stated.key.split("."))
        fix = Fix(f"Set it to {real.rows:,}.", [], files={MODEL_CONFIG: [put(pointer, real.rows)]})
        yield Finding("warning", message, pointer, fix=fix, file=MODEL_CONFIG)


def _stop_file(examined: Examined) -> str:
    return GENERATION_CONFIG if GENERATION_CONFIG in examined.folder.files else MODEL_CONFIG


def _meaning(examined: Examined, ids: list[int]) -> str:
    def show(token_id: str) -> str:
        spelling = examined.spellings.get(int(token_id))
        return f"{token_id} ({'no token' if spelling is None else examined.shown(spelling)})"

    return examples(map(str, ids), show)


def _turn_end(examined: Examined, stops: list[int]) -> str | None:
    """Of the added tokens that the chat template writes in a row after an answer, one that stops, or else the first."""
    _, found, rest = (rendered_sample(examined.folder.facts) or "").partition(ANSWER["content"])
    tokens = map(examined.description.added_by_id.get, (examined.ids(rest) or ()) if found else ())
    after = dropwhile(lambda token: not (token and token.content.strip()), tokens)
    run = [token for token in takewhile(bool, after) if token]
    return next((token.content for token in run if token.id in stops), run[0].content if run else None)


@rule("Generation stops at the token that ends a text or a turn", of_folder=True)
def generation_never_stops(examined: Examined) -> Iterator[Finding]:
    """`generate` stops only at `eos_token_id`, from generation_config.json or else config.json. A model that was tuned
    to end its turns with another token runs on. It is a warning where only the template, or only the tokenizer, says
    so, since base models ship templates too. The fix adds the token's id."""
    file, end = _stop_file(examined), examined.folder.facts.special_tokens.get("eos_token")
    if not (stops := ids_in(examined.folder.settings[file].get("eos_token_id"))):
        return
    turn_end = _turn_end(examined, stops)
    token = turn_end or end
    if token is None or (token_id := examined.id_of(token)) is None or token_id in stops:
        return
    role = "each of the chat template's turns ends with" if turn_end else "the tokenizer's end token is"
    message = f"Generation stops only at id {_meaning(examined, stops)}, but {role} {quoted(token)}, id {token_id}."
    kept = [stop for stop in stops if stop in examined.spellings]
    patch = [put("/eos_token_id", [token_id, *kept] if kept and file == GENERATION_CONFIG else token_id)]
    fix = Fix(f"Stop at id {token_id}{' too' * isinstance(patch[0]['value'], list)}.", [], files={file: patch})
    yield Finding("error" if turn_end == end else "warning", message, "/eos_token_id", token, fix, file=file)


@rule("The configs' ids are those of the tokenizer's special tokens", of_folder=True)
def special_id_differs(examined: Examined) -> Iterator[Finding]:
    """config.json and generation_config.json keep their own copies of ids such as `pad_token_id`, which are often
    left at a default. It is a warning where no token has the id. The fix writes the tokenizer's id."""
    folder = examined.folder
    for file in (MODEL_CONFIG, GENERATION_CONFIG):
        for key, value in folder.settings[file].items():
            if not (key.endswith(_HOLDING_IDS) and (ids := ids_in(value))):
                continue
            token = folder.facts.special_tokens.get(key.removesuffix("_id"))
            real = examined.id_of(token) if token else None
            unknown = [token_id for token_id in ids if token_id not in examined.spellings]
            # `generation-never-stops` speaks for the ids that generation stops at.
            is_stop = (file, key) == (_stop_file(examined), "eos_token_id")
            if not (unknown or (real not in (None, *ids) and not is_stop)):
                continue
            message = f"{quoted(key)} in `{file}` {'holds' if ids[1:] else 'is'} {_meaning(examined, unknown or ids)}"
            fix = None
            if token and real not in (None, *ids):
                message += f", but the tokenizer's {quoted(key.removesuffix('_id'))} is {quoted(token)}, id {real}"
                fix = Fix(f"Set it to {real}.", [], files={file: [put(pointer_to(key), real)]})
            yield Finding("warning" if unknown else "advice", f"{message}.", pointer_to(key), fix=fix, file=file)


@rule("The maximum length fits the model's positions", of_folder=True)
def max_length_too_long(examined: Examined) -> Iterator[Finding]:
    """`truncation=True` cuts a text at `model_max_length`. A model with a table of fewer positions fails on the rest,
    while one with rotary positions may only do worse. The fix sets it to the model's number."""
    length, config = examined.folder.facts.max_length, examined.folder.settings[MODEL_CONFIG]
    key = "n_positions" if "n_positions" in config else "max_position_embeddings"
    positions, is_scaled = config.get(key), config.get("rope_scaling")
    if length and type(positions) is int and 0 < positions < length and not is_scaled:
        message = f"`model_max_length` is {length:,}, but `{key}` in `{MODEL_CONFIG}` is {positions:,}."
        fix = Fix(f"Set it to {positions:,}.", [], files={TOKENIZER_CONFIG: [put("/model_max_length", positions)]})
        yield Finding("advice", message, "/model_max_length", fix=fix, file=TOKENIZER_CONFIG)
