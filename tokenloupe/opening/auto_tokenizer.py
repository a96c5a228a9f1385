"""In a worker: have transformers load a folder, and take out the tokenizer that it built."""

import contextlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
lazy from unittest import mock

from tokenizers import Tokenizer, models
lazy from transformers import AutoTokenizer, PreTrainedTokenizerBase, PythonBackend
lazy from transformers.models.auto.tokenization_auto import tokenizer_class_from_name

from tokenloupe import workers
from tokenloupe.config.declared import read_object, side, special_tokens_in, stated_length, templates_in
from tokenloupe.config.load_errors import UnsupportedClass
from tokenloupe.config.model_facts import ModelFacts
from tokenloupe.config.model_files import MODEL_CONFIG, TOKENIZER_CONFIG, TOKENIZER_FILE
from tokenloupe.config.runtime import Runtime
from tokenloupe.config.steps import Json
from tokenloupe.errors import Refusal
from tokenloupe.opening.esm import rebuild_esm
from tokenloupe.opening.private_copy import write_copy
from tokenloupe.opening.probes import Result, probe_texts
from tokenloupe.text import counted, named

# Any class takes one of these in place of its own vocabulary files.
_WHOLE_VOCABULARIES = (TOKENIZER_FILE, "tokenizer.model", "tekken.json", "tiktoken.model")
_LARGEST_STAND_IN = 1000
REBUILT_MODULE = "transformers.models.esm."


@dataclass(frozen=True)
class Built:
    data: bytes
    facts: ModelFacts
    runtime: Runtime
    notes: tuple[str, ...]
    results: dict[str, Result | None]
    """What transformers itself makes of the given texts, and of some with its special tokens."""


def load_arguments(files: Mapping[str, bytes]) -> dict[str, str]:
    """What `from_pretrained` needs beside the folder. BERT's early descendants name no class."""
    config, model = _settings(files, TOKENIZER_CONFIG), _settings(files, MODEL_CONFIG)
    is_named = config.get("tokenizer_class") or model.get("tokenizer_class") or model.get("model_type")
    is_bert = TOKENIZER_FILE not in files and {b"[UNK]", b"[CLS]"} <= set(files.get("vocab.txt", b"").split())
    return {"tokenizer_type": "bert"} if is_bert and not is_named else {}


def build(files: Mapping[str, bytes], declared: ModelFacts, texts: list[str], scratch: str, folder: str) -> None:
    """Reports a `Built`, so that its loading need not wait for transformers' own copy to be freed.

    `folder` is the copy's path inside the empty `scratch`. transformers treats a few Hub names specially.
    """
    try:
        notes = write_copy(files, Path(scratch, folder))
        notes += _check_class(declared.tokenizer_class, _settings(files, TOKENIZER_CONFIG))
        arguments = load_arguments(files)
        # tiktoken would leave a copy of the file in its cache.
        with contextlib.chdir(scratch), mock.patch.dict(os.environ, TIKTOKEN_CACHE_DIR=""):
            original = _load(folder, files, arguments)
        backend = original.backend_tokenizer if hasattr(original, "backend_tokenizer") else rebuild_esm(original)
        _check_size(original, backend, files)
        # A plain call switches both off, whatever the file says.
        backend.no_truncation()
        backend.no_padding()
        if arguments:
            notes.append('The folder names no tokenizer class, so it is loaded with `tokenizer_type="bert"`.')
        notes += _notes_on_case(backend)
        data = backend.to_str().encode()
        # Only now, because a call may change the backend.
        texts = list(dict.fromkeys([*texts, *probe_texts(original.all_special_tokens)]))
        results = {text: _result(original, text) for text in texts}
        workers.report(Built(data, facts_of(original, declared), runtime_of(original, backend), tuple(notes), results))
    except Refusal, MemoryError:
        raise
    except BaseException as error:
        # transformers raises every type there is, and the library under it panics.
        words = " ".join(str(error).replace(scratch, "").replace("`", "").split())
        raise Refusal(f"It stops with {type(error).__name__}: {named(words)}.") from None


def _settings(files: Mapping[str, bytes], name: str) -> Json:
    return read_object(name, files[name]) if name in files else {}


def _check_class(name: str, config: Json) -> list[str]:
    """transformers puts a class of its own in the place of one that it does not know, without a word."""
    code = config.get("auto_map")
    code = code.get("AutoTokenizer") if isinstance(code, dict) else code
    own_class = next(filter(None, code), "") if isinstance(code, list) else code
    found = name and (tokenizer_class_from_name(name.removesuffix("Fast")) or tokenizer_class_from_name(name))
    is_built_in = isinstance(found, type) and issubclass(found, PreTrainedTokenizerBase)
    if (name or own_class) and not is_built_in:
        raise UnsupportedClass(
            f"The folder names the class {named(name or str(own_class))}, which is no tokenizer of transformers, and"
            " Tokenloupe never runs a model's own code."
        )
    if not own_class:
        return []
    return [
        f"With `trust_remote_code=True`, transformers would use the model's own {named(str(own_class))} instead,"
        " which may give other ids. Tokenloupe never runs a model's own code."
    ]


def _load(folder: str, files: Mapping[str, bytes], arguments: dict[str, str]) -> Any:
    from_pretrained = vars(PreTrainedTokenizerBase)["from_pretrained"].__func__

    def checked(kind: Any, *positional: Any, **keywords: Any) -> Any:
        """Only transformers knows which class it will choose. Some in Python run programs as they start."""
        if issubclass(kind, PythonBackend) and not kind.__module__.startswith(REBUILT_MODULE):
            raise python_only(kind)
        _check_files(kind, files)
        return from_pretrained(kind, *positional, **keywords)

    with mock.patch.object(PreTrainedTokenizerBase, "from_pretrained", classmethod(checked)):
        loaded = AutoTokenizer.from_pretrained(
            folder, trust_remote_code=False, local_files_only=True, mistral_format=False, **arguments
        )
    if not (isinstance(loaded, PythonBackend) or hasattr(loaded, "backend_tokenizer")):
        raise python_only(type(loaded))
    return loaded


def python_only(kind: type) -> UnsupportedClass:
    return UnsupportedClass(
        f"Its class, {named(kind.__name__)}, is written in Python alone, with no `tokenizers` pipeline to explore."
    )


def _check_files(kind: Any, files: Mapping[str, bytes]) -> None:
    """Without its files, a class quietly builds a tokenizer of its few default entries."""
    needed = [kind.vocab_files_names.get(key) for key in ("vocab_file", "merges_file")]
    missing = [named(name) for name in needed if name and name not in files]
    if missing and not any(name in files for name in _WHOLE_VOCABULARIES):
        raise Refusal(
            f"The folder has no `{TOKENIZER_FILE}` and no {' or '.join(missing)}, from which"
            f" {named(kind.__name__)} takes its vocabulary."
        )


def _check_size(original: Any, backend: Tokenizer, files: Mapping[str, bytes]) -> None:
    """A class does the same with files that are empty, or not of its kind."""
    if (size := backend.get_vocab_size(with_added_tokens=False)) > _LARGEST_STAND_IN:
        return
    if TOKENIZER_FILE in files:
        is_stand_in = size < len(_settings(files, TOKENIZER_FILE)["model"]["vocab"]) / 2
    else:
        special = {backend.model.token_to_id(token) for token in original.all_special_tokens} - {None}
        is_stand_in = size - len(special) < 2
    if is_stand_in:
        raise Refusal(
            f"{named(type(original).__name__)} finds next to no vocabulary in these files, and builds a stand-in of"
            f" {counted(size, 'entry', 'entries')}."
        )


def _notes_on_case(backend: Tokenizer) -> list[str]:
    """Protein and DNA vocabularies are upper case, and BERT's class lower-cases unless told not to."""
    if not getattr(backend.normalizer, "lowercase", False):
        return []
    added = {token.content for token in backend.get_added_tokens_decoder().values()}
    entries = "".join(backend.get_vocab().keys() - added)
    if not entries.isupper():
        return []
    return [
        "transformers lower-cases the text, but this vocabulary is all upper case, so its letters become unknown. Set"
        " `do_lower_case` to false in `tokenizer_config.json`, or in the call that loads it."
    ]


def _result(original: Any, text: str) -> Result | None:
    try:
        ids = original(text)["input_ids"]
        return Result(tuple(ids), original.decode(ids))
    except Exception:
        return None


def facts_of(original: Any, declared: ModelFacts) -> ModelFacts:
    return replace(
        declared,
        tokenizer_class=type(original).__name__,
        special_tokens=special_tokens_in(original.special_tokens_map),
        is_rebuilt=not hasattr(original, "backend_tokenizer"),
        max_length=stated_length(original.model_max_length),
        padding_side=side(original.padding_side),
        truncation_side=side(original.truncation_side),
        chat_templates=templates_in(original.chat_template) or declared.chat_templates,
    )


def runtime_of(original: Any, backend: Tokenizer) -> Runtime:
    skips_clean_up = isinstance(backend.model, models.BPE) and not getattr(
        original, "clean_up_tokenization_spaces_for_bpe_even_though_it_will_corrupt_output", False
    )
    # CLIP's class puts a function of its own in the place of the backend's.
    replaces_decode = "decode" in vars(backend)
    return Runtime(
        exact_scores=isinstance(backend.model, models.Unigram),
        encode_special_tokens=bool(original.split_special_tokens),
        clean_up_spaces=bool(original.clean_up_tokenization_spaces) and not skips_clean_up,
        word_end=(replaces_decode and getattr(backend.model, "end_of_word_suffix", "")) or "",
    )
