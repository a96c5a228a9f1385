"""Python that reproduces a result with the library alone, or with transformers for its reading."""

from pathlib import Path

from tokenloupe import workers
from tokenloupe.analysis.exports import format_1_file
from tokenloupe.analysis.transformers_snippet import texts_of, transformers_snippet, written_call
from tokenloupe.config.hub_names import parse_hub_name
from tokenloupe.config.model_files import TOKENIZER_FILE
from tokenloupe.config.packing import download_name
from tokenloupe.config.source import Source
from tokenloupe.pipeline.failures import as_failure, fixed_length
from tokenloupe.pipeline.options import Options
from tokenloupe.pipeline.trace import Trace

_EMBEDDED_BYTES = 20_000
_STRATEGIES = {"LongestFirst": "longest_first", "OnlyFirst": "only_first", "OnlySecond": "only_second"}


def python_snippet(source: Source, trace: Trace, options: Options, show_paths: bool) -> str:
    description = workers.describe(source)
    # A class in Python has no overflow windows, and shortens a pair by rules of its own.
    needs_library = trace.window or (trace.second_start is not None and options.truncation(description))
    if source.reading == "transformers" and not (source.facts.is_rebuilt and needs_library):
        return transformers_snippet(source, trace, options, show_paths)
    lines = [
        '# pip install "tokenizers>=0.23.3,<0.24"',
        "from tokenizers import Tokenizer",
        "",
        _loading(source, show_paths),
    ]
    if source.runtime.encode_special_tokens:
        lines.append("tokenizer.encode_special_tokens = True")
    if (truncation := options.truncation(description)) != description.truncation:
        lines.append(
            _call(
                "enable_truncation",
                truncation["max_length"],
                stride=truncation["stride"],
                strategy=_STRATEGIES[truncation["strategy"]],
                direction=truncation["direction"].lower(),
            )
            if truncation
            else _call("no_truncation")
        )
    if (padding := options.padding(description)) != description.padding:
        settings = {key: value for key, value in (padding or {}).items() if key.startswith("pad_")}
        lines.append(
            _call("enable_padding", length=fixed_length(padding), direction=padding["direction"].lower(), **settings)
            if padding
            else _call("no_padding")
        )
    switches = {} if options.special_tokens else {"add_special_tokens": False}
    switches |= {} if trace.words is None else {"is_pretokenized": True}
    window = f".overflowing[{trace.window - 1}]" if trace.window else ""
    if as_failure(trace.error).cause == "undetermined":
        lines.append("# These are 0.23's ids. For this text, 1.x may give others from the original file.")
    elif trace.error:
        lines.append("# The library fails on the next line.")
    lines.append(f"encoding = {_call('encode', *texts_of(trace), **switches)}{window}")
    return "\n".join([*lines, *(f"print(encoding.{column})" for column in ("ids", "tokens", "offsets"))]) + "\n"


def _call(method: str, *arguments: object, **keywords: object) -> str:
    return written_call(f"tokenizer.{method}", *arguments, **keywords)


def _loading(source: Source, show_paths: bool) -> str:
    is_built, is_exact = source.reading == "transformers", source.runtime.exact_scores
    is_as_stored = not (is_built or source.is_converted or workers.describe(source).translated)
    if source.origin == "hub" and is_as_stored and (place := parse_hub_name(source.location)):
        revision = {"revision": place.revision} if place.revision else {}
        if place.path in ("", TOKENIZER_FILE):
            return f"tokenizer = {written_call('Tokenizer.from_pretrained', place.repository, **revision)}"
        path = place.path if place.names_file else f"{place.path}/{TOKENIZER_FILE}"
        fetch = written_call("hf_hub_download", place.repository, path, **revision)
        return f"from huggingface_hub import hf_hub_download\n\ntokenizer = Tokenizer.from_file({fetch})"
    if len(source.data) <= _EMBEDDED_BYTES or is_built:
        one_line = "".join(line.strip(" \t\r") for line in workers.run(format_1_file, source).split("\n"))
        return _with_exact_scores(repr(one_line)) if is_exact else f"tokenizer = Tokenizer.from_str({one_line!r})"
    if source.origin == "file" and show_paths and is_as_stored and not source.location.endswith(".zip"):
        location = Path(source.location)
        return f"tokenizer = Tokenizer.from_file({str(location / TOKENIZER_FILE if location.is_dir() else location)!r})"
    saved = "this file" if download_name(source) == TOKENIZER_FILE else "a zip that holds this file"
    remark = f'# "Save tokenizer" under Share in Tokenloupe gives {saved}.'
    if is_exact:
        return f"{remark}\n" + _with_exact_scores(f"open({TOKENIZER_FILE!r}, encoding='utf-8').read()")
    return f"{remark}\ntokenizer = Tokenizer.from_file({TOKENIZER_FILE!r})"


def _with_exact_scores(text: str) -> str:
    return f"""import json
from tokenizers.models import Unigram

text = {text}
tokenizer = Tokenizer.from_str(text)
# The library's JSON reader moves some scores by a last digit, which decides ties.
model = json.loads(text)["model"]
tokenizer.model = Unigram(list(map(tuple, model["vocab"])), model.get("unk_id"), model.get("byte_fallback", False))"""
