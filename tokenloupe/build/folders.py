"""A built tokenizer as a folder that transformers loads."""

import json
import re
from pathlib import PurePath

from tokenloupe import workers
from tokenloupe.build.settings import inserted_by
from tokenloupe.config.description import Description
from tokenloupe.config.model_files import TOKENIZER_CONFIG, TOKENIZER_FILE, is_model_file, is_weights
from tokenloupe.config.packing import download_name
from tokenloupe.config.source import Source
from tokenloupe.editing.as_written import PLAIN_CLASS
from tokenloupe.pipeline.options import own_pad_token

_USUAL_SPELLINGS = {"eos_token": ("<|endoftext|>", "</s>"), "mask_token": ("[MASK]", "<mask>")}


def file_name_for(name: str, suffix: str) -> str:
    return (re.sub(r"[^\w.-]+", "-", name).strip("-.") or "tokenizer") + suffix


def own_file_name(source: Source) -> str:
    """For what `packing.as_download` gives."""
    return file_name_for(source.name, PurePath(download_name(source)).suffix)


def folder_of(source: Source) -> dict[str, bytes]:
    """A model keeps its own files. A lone file gains a config that names its special tokens."""
    if source.has_two_readings:
        return {name: data for name, data in source.files.items() if is_model_file(name) and not is_weights(name)}
    config = {"tokenizer_class": PLAIN_CLASS, **_roles(workers.describe(source))}
    return {TOKENIZER_FILE: source.data, TOKENIZER_CONFIG: json.dumps(config, indent=2).encode() + b"\n"}


def _roles(description: Description) -> dict[str, str]:
    """Only of tokens that are special already, since transformers would make any other so."""
    special = {token.content for token in description.added if token.special}
    inserted = inserted_by(description.stage("post_processor"))
    candidates = {
        "unk_token": [description.unknown_token],
        "pad_token": [own_pad_token(description)],
        "bos_token": inserted.start[:1],
        "eos_token": [*inserted.end[-1:], *_USUAL_SPELLINGS["eos_token"]],
        "cls_token": inserted.start[:1] if inserted.end else (),
        "sep_token": inserted.end[-1:] if inserted.start else (),
        "mask_token": _USUAL_SPELLINGS["mask_token"],
    }
    roles = {role: next((token for token in tokens if token in special), None) for role, tokens in candidates.items()}
    return description.facts.special_tokens | {role: token for role, token in roles.items() if token}
