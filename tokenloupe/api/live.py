"""A copy of a `tokenizers` or transformers object from the user's own process, checked against the object."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from tokenizers import Tokenizer, models
from tokenizers.implementations import BaseTokenizer

from tokenloupe import workers
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.model_facts import NO_FACTS
from tokenloupe.config.runtime import Runtime
from tokenloupe.config.source import Source
from tokenloupe.errors import LibraryError, Refusal, library_call
from tokenloupe.opening.auto_tokenizer import REBUILT_MODULE, facts_of, python_only, runtime_of
from tokenloupe.opening.esm import rebuild_esm
from tokenloupe.opening.probes import listed_ids, probe_texts, results_of
from tokenloupe.text import named, quoted

# Writing a tokenizer out takes memory for every id up to its largest, and aborts the process without it.
_LARGEST_ID = 50_000_000

Probed = dict[str, tuple[int, ...] | None]


def open_live(live: Any) -> Source:
    if isinstance(live, BaseTokenizer):
        live = live._tokenizer
    if isinstance(live, Tokenizer):
        return _from_tokenizers(live)
    # Whoever has such an object has imported it.
    base = sys.modules.get("transformers.tokenization_utils_base")
    if base and isinstance(live, base.PreTrainedTokenizerBase):
        return _from_transformers(live)
    raise Refusal(
        f"A tokenizer is a name, a path, or a tokenizer of `tokenizers` or transformers, not {type(live).__name__}."
    )


def _from_tokenizers(live: Tokenizer) -> Source:
    exact = isinstance(live.model, models.Unigram)
    runtime = Runtime(exact_scores=exact, encode_special_tokens=live.encode_special_tokens)
    source = Source(type(live.model).__name__, _written(live), "made", runtime=runtime)
    # Its settings may be ones on which the library hangs or aborts, so it is not run here.
    _check_vocabulary(source, live)
    return source


def _from_transformers(live: Any) -> Source:
    kind = type(live)
    is_rebuilt = not hasattr(live, "backend_tokenizer")
    if is_rebuilt and not any(base.__module__.startswith(REBUILT_MODULE) for base in kind.__mro__):
        raise python_only(kind)
    backend = rebuild_esm(live) if is_rebuilt else live.backend_tokenizer
    texts = probe_texts([*live.all_special_tokens, *live.get_added_vocab()])
    with _as_in_plain_call(backend):
        # First, because a call may change the backend.
        probed = _probed(lambda text: live(text, verbose=False)["input_ids"], texts)
        data = _written(backend)
    name = str(live.name_or_path or kind.__name__)
    source = Source(name, data, "made", facts=facts_of(live, NO_FACTS), runtime=runtime_of(live, backend))
    _check_vocabulary(source, backend)
    for (text, theirs), ours in zip(probed.items(), workers.run(results_of, source, list(probed)), strict=True):
        if ours and ours.ids != theirs:
            given = "an error" if theirs is None else listed_ids(theirs)
            remedy = "" if is_rebuilt else " Load its `backend_tokenizer` to see the pipeline alone."
            raise Refusal(
                f"{named(kind.__name__)} does work in Python that cannot be shown: it gives {given} for"
                f" {quoted(text)}, where its pipeline gives {listed_ids(ours.ids)}.{remedy}"
            )
    return source


@contextmanager
def _as_in_plain_call(backend: Tokenizer) -> Iterator[None]:
    """The backend keeps the last call's truncation and padding. They are put back afterwards."""
    truncation, padding, splits = backend.truncation, backend.padding, backend.encode_special_tokens
    backend.no_truncation()
    backend.no_padding()
    try:
        yield
    finally:
        backend.encode_special_tokens = splits
        if truncation:
            backend.enable_truncation(**truncation)
        if padding:
            backend.enable_padding(**padding)


def _probed(encode: Callable[[str], list[int]], texts: list[str]) -> Probed:
    probed: Probed = dict.fromkeys(texts)
    for text in probed:
        try:
            with library_call():
                probed[text] = tuple(encode(text))
        except Exception:
            # transformers raises every type there is.
            continue
    return probed


def _written(live: Tokenizer) -> bytes:
    if (largest := max(live.get_vocab().values(), default=0)) > _LARGEST_ID:
        raise Refusal(f"This tokenizer has the id {largest:,}, with which the library cannot copy it.")
    try:
        with library_call():
            return live.to_str().encode()
    except LibraryError as error:
        raise Refusal(f"This tokenizer cannot be copied, as with a stage written in Python: {error}.") from None


def _check_vocabulary(source: Source, live: Tokenizer) -> None:
    workers.describe(source)
    ours, theirs = workers.run(vocabulary_of, source), live.get_vocab()
    if ours != theirs:
        token = min(token for token in ours.keys() | theirs.keys() if ours.get(token) != theirs.get(token))
        raise Refusal(
            f"This tokenizer does not survive being saved, so no copy gives its ids: {quoted(token)} has the id"
            f" {theirs.get(token)} now, and {ours.get(token)} once it is loaded again."
        )


def vocabulary_of(loaded: Loaded) -> dict[str, int]:
    return loaded.bare.get_vocab()
