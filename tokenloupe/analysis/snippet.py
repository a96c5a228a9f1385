"""Python that reproduces a result with the library alone."""

from tokenloupe import workers
from tokenloupe.analysis.exports import format_1_file
from tokenloupe.config.source import Source
from tokenloupe.pipeline.failures import as_failure, fixed_length
from tokenloupe.pipeline.options import Options
from tokenloupe.pipeline.trace import Trace

_EMBEDDED_BYTES = 20_000
_STRATEGIES = {"LongestFirst": "longest_first", "OnlyFirst": "only_first", "OnlySecond": "only_second"}


def python_snippet(source: Source, trace: Trace, options: Options, show_paths: bool) -> str:
    description = workers.describe(source)
    lines = [
        '# pip install "tokenizers>=0.23.3,<0.24"',
        "from tokenizers import Tokenizer",
        "",
        _loading(source, show_paths),
    ]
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
    split = trace.second_start
    texts = [trace.text] if split is None else [trace.text[:split], trace.text[split:]]
    special_tokens = {} if options.special_tokens else {"add_special_tokens": False}
    window = f".overflowing[{trace.window - 1}]" if trace.window else ""
    if as_failure(trace.error).cause == "undetermined":
        lines.append("# These are 0.23's ids. For this text, 1.x may give others from the original file.")
    elif trace.error:
        lines.append("# The library fails on the next line.")
    lines.append(f"encoding = {_call('encode', *texts, **special_tokens)}{window}")
    return "\n".join([*lines, *(f"print(encoding.{column})" for column in ("ids", "tokens", "offsets"))]) + "\n"


def _call(method: str, *arguments: object, **keywords: object) -> str:
    written = [*map(repr, arguments), *(f"{name}={value!r}" for name, value in keywords.items())]
    return f"tokenizer.{method}({', '.join(written)})"


def _loading(source: Source, show_paths: bool) -> str:
    translated = workers.describe(source).translated
    if source.origin == "hub" and not translated:
        repository, _, revision = source.location.partition("@")
        return f"tokenizer = Tokenizer.from_pretrained({repository!r}{f', revision={revision!r}' if revision else ''})"
    if len(source.data) <= _EMBEDDED_BYTES:
        one_line = "".join(line.strip(" \t\r") for line in workers.run(format_1_file, source).split("\n"))
        return f"tokenizer = Tokenizer.from_str({one_line!r})"
    if source.origin == "file" and show_paths and not translated:
        return f"tokenizer = Tokenizer.from_file({source.location!r})"
    return (
        '# "Save tokenizer" under Share in Tokenloupe gives this file.\ntokenizer ='
        ' Tokenizer.from_file("tokenizer.json")'
    )
