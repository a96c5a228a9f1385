"""The edits that keep a model's other files in step with a change to its tokenizer.

They follow only what changed, so that files which disagreed before are not quietly made to agree.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from tokenloupe.config.declared import ADDED_TOKENS_FILE, SPECIAL_TOKENS_FILE, read_object
from tokenloupe.config.description import ADDED_TOKEN_FLAGS, AddedToken, Description
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.model_files import TOKENIZER_CONFIG
from tokenloupe.config.steps import Json
from tokenloupe.config.vocabulary import merge_pairs, model_entries, pointer_to
from tokenloupe.editing.operations import put, remove
from tokenloupe.editing.patching import Edits, Patch, written_like
from tokenloupe.errors import Refusal

LISTS_OF_SPECIAL_TOKENS = ("additional_special_tokens", "extra_special_tokens")
_SOURCE_MODELS = (".model", ".tiktoken", ".gguf")


def in_step(before: Loaded, after: Loaded, files: Mapping[str, bytes]) -> Edits:
    old, new = ({token.content: token for token in side.description.added} for side in (before, after))
    changed = {content: new.get(content) for content in old | new if old.get(content) != new.get(content)}
    config, special, added = (
        settings_in(files, name) for name in (TOKENIZER_CONFIG, SPECIAL_TOKENS_FILE, ADDED_TOKENS_FILE)
    )
    patches = {
        TOKENIZER_CONFIG: [
            *_decoder_entries(config, changed),
            *_special_lists(config, changed),
            *_class_settings(config, before.description, after.description),
        ],
        SPECIAL_TOKENS_FILE: list(_special_lists(special, changed)),
        ADDED_TOKENS_FILE: [remove(pointer_to(content)) for content in changed if content in added]
        + [
            put(pointer_to(content), token.id)
            for content, token in changed.items()
            if token and (content in added or after.bare.model.token_to_id(content) is None)
        ],
    }
    kept_in_step = {name: patch for name, patch in patches.items() if patch and name in files}
    return {**kept_in_step, **_other_vocabularies(before.document["model"], after.document["model"], files)}


def settings_in(files: Mapping[str, bytes], name: str) -> Json:
    """Nothing, if the file is missing or damaged."""
    with suppress(KeyError, Refusal):
        return read_object(name, files[name])
    return {}


def content_of(token: object) -> str | None:
    """Settings spell a token as a string, or as an object with its flags."""
    content = token.get("content") if isinstance(token, dict) else token
    return content if isinstance(content, str) and content else None


def decoder_entry(token: AddedToken) -> Json:
    return {"content": token.content} | {flag: getattr(token, flag) for flag in sorted(ADDED_TOKEN_FLAGS)}


def _decoder_entries(config: Json, changed: Mapping[str, AddedToken | None]) -> Patch:
    if not isinstance(listed := config.get("added_tokens_decoder"), dict):
        return []
    entries = {str(token.id): decoder_entry(token) for token in changed.values() if token}
    stale = [key for key, entry in listed.items() if content_of(entry) in changed and key not in entries]
    return [remove(pointer_to("added_tokens_decoder", key)) for key in stale] + [
        put(pointer_to("added_tokens_decoder", key), entry) for key, entry in entries.items()
    ]


def _special_lists(settings: Json, changed: Mapping[str, AddedToken | None]) -> Iterator[Json]:
    """transformers adds whatever these name, and makes it special."""
    dropped = {content for content, token in changed.items() if not (token and token.special)}
    for key in LISTS_OF_SPECIAL_TOKENS:
        if isinstance(listed := settings.get(key), list):
            kept = [token for token in listed if content_of(token) not in dropped]
            if kept != listed:
                yield put(pointer_to(key), kept)
    for key, value in settings.items():
        if key.endswith("_token") and isinstance(value, dict) and (token := changed.get(content_of(value) or "")):
            yield put(
                pointer_to(key), value | {flag: getattr(token, flag) for flag in ADDED_TOKEN_FLAGS if flag in value}
            )


def _class_settings(config: Json, before: Description, after: Description) -> Iterator[Json]:
    old, new = _as_class_settings(before), _as_class_settings(after)
    for key, value in new.items():
        # Where it is not set, a class takes the post-processor from tokenizer.json.
        if old.get(key, value) != value and (key in config or not key.endswith("_token")):
            yield put(pointer_to(key), value)


def _as_class_settings(description: Description) -> Json:
    """The settings from which transformers' classes build these steps."""
    settings: Json = {"add_bos_token": False, "add_eos_token": False}
    for step in description.steps:
        if step.kind == "BertNormalizer":
            settings["do_lower_case"] = step.settings["lowercase"]
            settings["strip_accents"] = step.settings["strip_accents"]
            settings["tokenize_chinese_chars"] = step.settings["handle_chinese_chars"]
        elif (step.stage, step.kind) == ("pre_tokenizer", "ByteLevel"):
            settings["add_prefix_space"] = step.settings["add_prefix_space"]
        elif (step.stage, step.kind) == ("pre_tokenizer", "Metaspace"):
            settings["add_prefix_space"] = step.settings["prepend_scheme"] != "never"
            if settings["add_prefix_space"]:
                settings["legacy"] = step.settings["prepend_scheme"] == "always"
        elif step.kind == "TemplateProcessing" and (single := step.settings["single"]):
            settings["add_bos_token"] = "SpecialToken" in single[0]
            settings["add_eos_token"] = "SpecialToken" in single[-1]
    return settings


def _other_vocabularies(old: Json, new: Json, files: Mapping[str, bytes]) -> Edits:
    """A file that cannot hold the new vocabulary is left out, since its readers would get the old ids."""
    before, after, merges = dict(model_entries(old)), dict(model_entries(new)), merge_pairs(new)
    edits = vocabulary_files(after, files) if before != after else {}
    if merge_pairs(old) != merges:
        edits["merges.txt"] = merges_file(merges)
    # An entry that no merge builds changes no text, but a Unigram's new piece does.
    is_kept = before == after if isinstance(new["vocab"], list) else before.items() <= after.items()
    if "merges.txt" in edits or not is_kept:
        edits |= dict.fromkeys(name for name in files if name.endswith(_SOURCE_MODELS) or name.startswith("tekken"))
    return {name: edit for name, edit in edits.items() if name in files}


def vocabulary_files(ids: dict[str, int], files: Mapping[str, bytes]) -> dict[str, bytes | None]:
    """vocab.txt is None where its lines cannot give these ids."""
    ordered = sorted(ids, key=ids.__getitem__)
    as_lines = [ids[entry] for entry in ordered] == list(range(len(ids))) and not {"\n", "\r"} & set("".join(ordered))
    like = files.get("vocab.json", b"")[:200].decode(errors="ignore")
    return {
        "vocab.txt": "".join(f"{entry}\n" for entry in ordered).encode() if as_lines else None,
        "vocab.json": written_like(like, {entry: ids[entry] for entry in ordered}),
    }


def merges_file(merges: list[tuple[str, ...]]) -> bytes | None:
    lines = ["#version: 0.2", *map(" ".join, merges)]
    fits = all(line.count(" ") == 1 and "\n" not in line for line in lines)
    return "".join(f"{line}\n" for line in lines).encode() if fits else None
