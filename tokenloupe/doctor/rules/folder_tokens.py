"""Whether the tokens that a model's settings name exist, with the ids that they are given there."""

import json
from collections.abc import Iterator

from tokenloupe.config.declared import ADDED_TOKENS_FILE, SPECIAL_TOKENS_FILE, special_tokens_in
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.model_files import TOKENIZER_CONFIG, TOKENIZER_FILE
from tokenloupe.config.vocabulary import pointer_to
from tokenloupe.doctor.examined import Examined
from tokenloupe.doctor.findings import Finding, Fix, Patch, examples, rule
from tokenloupe.doctor.model_folder import Folder, Mention
from tokenloupe.doctor.numbering import Claims, plans_for
from tokenloupe.editing.operations import put, remove
from tokenloupe.text import counted, named, quoted


def missing_from_file(folder: Folder) -> dict[str, Mention]:
    """The tokens that the settings, or the class's defaults, name and the folder's tokenizer.json lacks."""
    if not isinstance(own := folder.as_file, Loaded):
        return {}
    mentions = [*folder.mentions, *_roles(folder)]
    return {found.content: found for found in reversed(mentions) if own.bare.token_to_id(found.content) is None}


def _roles(folder: Folder) -> list[Mention]:
    return [Mention(*folder.place_of_role(role), token) for role, token in folder.facts.special_tokens.items()]


@rule("Each token that the settings name is in the vocabulary", of_folder=True)
def named_token_missing(examined: Examined) -> Iterator[Finding]:
    """transformers quietly adds a token that the settings name and the vocabulary lacks, with the next free id. Other
    readers spell it out, and a model has only learned it if it was trained that way. The fix lists it in
    tokenizer.json, with the id that transformers gives it."""
    folder = examined.folder
    missing, holder = list(reversed(missing_from_file(folder).values())), f"`{TOKENIZER_FILE}`"
    if folder.as_file is None:
        numbered = {found.content for found in folder.mentions if found.id is not None}
        in_model = examined.loaded.bare.model.token_to_id
        lacking = (found for found in _roles(folder) if in_model(found.content) is None)
        # A conversion keeps its special tokens outside the model.
        missing = [
            found
            for found in lacking
            if found.content not in numbered
            and (folder.source.reading == "transformers" or examined.id_of(found.content) is None)
        ]
        holder = "the vocabulary"
    if not missing:
        return
    order = {found: index for index, found in enumerate(folder.mentions)}
    first, *_ = missing = sorted(missing, key=lambda found: order.get(found, len(order)))
    contents = list(dict.fromkeys(found.content for found in missing))
    them, token_id = "them" if contents[1:] else "it", examined.id_of(first.content)
    effect = f"so a text with {them} is spelled out"
    if token_id is not None:
        effect = f"so transformers adds {them} ({quoted(first.content)} as id {token_id}), and other readers do not"
    message = f"By {named(first.file)} the model has {examples(contents)}, but {holder} lacks {them}, {effect}."
    is_error = token_id is None and folder.as_file is not None
    witness = examined.word + first.content
    fix = _list_in_file(folder, set(contents))
    yield Finding("error" if is_error else "warning", message, first.pointer, witness, fix, file=first.file)


def _list_in_file(folder: Folder, contents: set[str]) -> Fix | None:
    if not (isinstance(own := folder.as_file, Loaded) and folder.by_transformers):
        return None
    entries = [
        entry for entry in json.loads(folder.by_transformers.data)["added_tokens"] if entry["content"] in contents
    ]
    if len(entries) < len(contents):
        return None
    patch = [] if own.document.get("added_tokens") else [put("/added_tokens", [])]
    patch += [put("/added_tokens/-", entry) for entry in entries]
    summary = f"List {examples(entry['content'] for entry in entries)} in `{TOKENIZER_FILE}` too."
    return Fix(summary, [], files={TOKENIZER_FILE: patch})


@rule("Tokens have the ids that the settings give them", of_folder=True)
def declared_id_wrong(examined: Examined) -> Iterator[Finding]:
    """`added_tokens_decoder` and added_tokens.json write an id for each token, but tokens are numbered one after
    another whatever is written. A gap closes, and every token after it gets an id that the model did not learn it by.
    The fix keeps the written ids and fills the gaps. Where those ids are taken, it can write down the real ones."""
    folder = examined.folder
    declared = [found for found in folder.mentions if found.id is not None]
    if folder.source.reading == "transformers" and isinstance(own := folder.as_file, Loaded):
        listed = enumerate(own.document.get("added_tokens") or ())
        declared += [
            Mention(TOKENIZER_FILE, f"/added_tokens/{index}/id", token["content"], token["id"])
            for index, token in listed
        ]
    if not (wrong := [found for found in declared if examined.id_of(found.content) not in (None, found.id)]):
        return
    first, others = wrong[0], len({found.content for found in wrong}) - 1
    more = f", and {counted(others, 'more token is', 'more tokens are')} off too" if others else ""
    message = (
        f"{named(first.file)} gives {quoted(first.content)} id {first.id}, but it gets id"
        f" {examined.id_of(first.content)}{more}."
    )
    fixes = _keep_declared(examined, wrong)
    if not fixes or all(found.id in examined.spellings for found in wrong):
        fixes.append(_write_down(examined, wrong))
    yield Finding("error", message, first.pointer, first.content, file=first.file).with_fixes(fixes)


def _keep_declared(examined: Examined, wrong: list[Mention]) -> list[Fix]:
    wanted = {found.content: found.id for found in reversed(wrong)}
    listings = examined.original.get("added_tokens") or []
    if not wanted.keys() <= {token["content"] for token in listings}:
        return []
    rewritten = [token | {"id": wanted.get(token["content"], token["id"])} for token in listings]
    plans = plans_for(Claims(examined.original | {"added_tokens": rewritten}), fill_gaps=True)
    return [
        Fix(plan.summary(examined.shown), [put("/added_tokens", rewritten), *plan.patch])
        for plan in plans
        if all(plan.ids[found.content] == found.id for found in wrong)
    ][:1]


def _write_down(examined: Examined, wrong: list[Mention]) -> Fix:
    entries = examined.folder.settings[TOKENIZER_CONFIG].get("added_tokens_decoder")
    patches: dict[str, Patch] = {found.file: [] for found in wrong}
    for found in wrong:
        token_id = examined.id_of(found.content)
        if found.file in (ADDED_TOKENS_FILE, TOKENIZER_FILE):
            patches[found.file].append(put(found.pointer, token_id))
        elif entries:
            patches[found.file].insert(0, remove(found.pointer))
            entry = entries[found.pointer.rpartition("/")[2]]
            patches[found.file].append(put(pointer_to("added_tokens_decoder", token_id), entry))
    return Fix(f"Write down the ids that the tokens get, in {examples(patches, named)}.", [], files=patches)


@rule("The files agree on each special token", of_folder=True)
def special_token_differs(examined: Examined) -> Iterator[Finding]:
    """tokenizer_config.json and special_tokens_map.json both name the special tokens. Which one counts depends on the
    program, and in transformers on the config's other fields. The fix writes the one that counts here into both."""
    folder = examined.folder
    config, older = (special_tokens_in(folder.settings[name]) for name in (TOKENIZER_CONFIG, SPECIAL_TOKENS_FILE))
    for role in config:
        if older.get(role, config[role]) != config[role]:
            counts = folder.facts.special_tokens.get(role, config[role])
            loser = SPECIAL_TOKENS_FILE if counts == config[role] else TOKENIZER_CONFIG
            message = (
                f"{quoted(role)} is {quoted(config[role])} in `{TOKENIZER_CONFIG}`, but {quoted(older[role])} in"
                f" `{SPECIAL_TOKENS_FILE}`. transformers takes {quoted(counts)}."
            )
            fix = Fix(f"Name {quoted(counts)} in `{loser}` too.", [], files={loser: [put(pointer_to(role), counts)]})
            yield Finding("warning", message, pointer_to(role), fix=fix, file=loser)


@rule("`add_bos_token` and `add_eos_token` say what is inserted", of_folder=True)
def insertion_setting_ignored(examined: Examined) -> Iterator[Finding]:
    """Beside a tokenizer.json, transformers 5 takes the start and end tokens from its post-processor. Earlier releases
    and converters follow these settings, so the same model gets a token there that it does not get here."""
    folder, rows = examined.folder, examined.trace(examined.word).rows
    if rows is None or not folder.source.has_two_readings or folder.source.is_converted:
        return
    inserted = (rows.own < 0) & (rows.attention_mask > 0)
    start = int((rows.own >= 0).argmax())
    sides = {"bos": rows.ids[:start][inserted[:start]], "eos": rows.ids[start:][inserted[start:]]}
    for role, ids in sides.items():
        key, token = f"add_{role}_token", folder.facts.special_tokens.get(f"{role}_token")
        wanted = folder.settings[TOKENIZER_CONFIG].get(key)
        if token and isinstance(wanted, bool) and wanted != (examined.id_of(token) in ids.tolist()):
            message = (
                f"`{key}` is {json.dumps(wanted)}, but {quoted(token)} is {'never' if wanted else 'always'} inserted."
            )
            yield Finding("warning" if wanted else "advice", message, f"/{key}", examined.word, file=TOKENIZER_CONFIG)


@rule("The pad token is not the end token", of_folder=True)
def pad_is_end(examined: Examined) -> Iterator[Finding]:
    """Many models pad with their end token, which is harmless in generation. In training, a collator that masks
    padding by its id masks each real end token too, and the model never learns to stop. The fix pads with a token that
    is named for it, if the model has one."""
    facts = examined.folder.facts
    if (pad := facts.pad_token) and pad == facts.special_tokens.get("eos_token"):
        message = (
            f"{quoted(pad)} is both the pad token and the end token, so training that masks padding by its id never"
            " teaches the model to stop."
        )
        file, pointer = examined.folder.place_of_role("pad_token")
        spare = (
            token.content
            for token in examined.description.added
            if token.content.strip("<>[]|").lower() in ("pad", "padding", "finetune_right_pad_id")
            and token.content != pad
            and token.id < (facts.embedding_rows or token.id + 1)
        )
        yield Finding("advice", message, pointer, examined.word + pad, pad_with(examined, next(spare, None)), file=file)


def pad_with(examined: Examined, token: str | None) -> Fix | None:
    if token is None or not examined.folder.source.has_two_readings:
        return None
    names = [TOKENIZER_CONFIG] + [SPECIAL_TOKENS_FILE] * ("pad_token" in examined.folder.settings[SPECIAL_TOKENS_FILE])
    return Fix(f"Pad with {quoted(token)}.", [], files={name: [put("/pad_token", token)] for name in names})
