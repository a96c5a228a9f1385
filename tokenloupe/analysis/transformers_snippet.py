"""Python that reproduces a result with transformers."""

from typing import Any

from tokenloupe import workers
from tokenloupe.chat.options import ChatOptions
from tokenloupe.config.hub_names import parse_hub_name
from tokenloupe.config.model_files import CONFIG_FILES
from tokenloupe.config.packing import download_name
from tokenloupe.config.source import Source
from tokenloupe.inputs.conversations import Conversation
from tokenloupe.opening.auto_tokenizer import load_arguments
from tokenloupe.pipeline.failures import fixed_length
from tokenloupe.pipeline.options import Options
from tokenloupe.pipeline.trace import Trace


def written_call(function: str, *arguments: object, **keywords: object) -> str:
    written = [*map(repr, arguments), *(f"{name}={value!r}" for name, value in keywords.items())]
    return f"{function}({', '.join(written)})"


def texts_of(trace: Trace) -> list[Any]:
    """The arguments that gave it: a text, two texts, or a list of words."""
    if trace.words is not None:
        return [[trace.text[start:end] for start, end in trace.words.tolist()]]
    split = trace.second_start
    return [trace.text] if split is None else [trace.text[:split], trace.text[split:]]


def transformers_snippet(source: Source, trace: Trace, options: Options, show_paths: bool) -> str:
    description, facts = workers.describe(source), source.facts
    lines = _opening(source, show_paths)
    settings: dict[str, object] = {} if options.special_tokens else {"add_special_tokens": False}
    if truncation := options.truncation(description):
        if truncation["direction"] != facts.truncation_side:
            lines.append(f"tokenizer.truncation_side = {truncation['direction'].lower()!r}")
        settings |= {"truncation": True, "max_length": truncation["max_length"]}
        if trace.window:
            settings |= {"stride": truncation["stride"], "return_overflowing_tokens": True}
    if trace.words is not None:
        settings["is_split_into_words"] = True
    if trace.error:
        lines.append("# The library fails on the next line.")
    texts = texts_of(trace)
    # Outside a batch, transformers takes an empty second text for none.
    is_batch = texts[1:] == [""]
    call = written_call("tokenizer", *([text] if is_batch else text for text in texts), **settings)
    lines.append(f"ids = {call}.input_ids" + (f"[{trace.window}]" if trace.window or is_batch else ""))
    if padding := options.padding(description):
        if padding["pad_token"] != facts.pad_token:
            lines.append(f"tokenizer.pad_token = {padding['pad_token']!r}")
        length, side = fixed_length(padding), padding["direction"].lower()
        settings = {"padding": "max_length", "max_length": length, "padding_side": side}
        written = ", ".join(f"{name}={value!r}" for name, value in settings.items())
        lines.append(f"ids = tokenizer.pad({{'input_ids': ids}}, {written}).input_ids")
    return "\n".join([*lines, "print(ids)", "print(tokenizer.convert_ids_to_tokens(ids))"]) + "\n"


def conversation_snippet(source: Source, conversation: Conversation, chat: ChatOptions, show_paths: bool) -> str:
    settings: dict[str, object] = {} if conversation.tools is None else {"tools": conversation.tools}
    if (template := chat.template if chat.template is not None else chat.template_name) is not None:
        settings["chat_template"] = template
    settings |= {"add_generation_prompt": chat.generation_prompt, "return_dict": True}
    call = written_call("tokenizer.apply_chat_template", conversation.messages, **settings)
    if variables := chat.parsed_variables():
        call = f"{call[:-1]}, **{variables!r})"
    printing = ["print(ids)", "print(tokenizer.convert_ids_to_tokens(ids))"]
    return "\n".join([*_opening(source, show_paths), f"ids = {call}.input_ids", *printing]) + "\n"


def _opening(source: Source, show_paths: bool) -> list[str]:
    install = '# pip install "transformers>=5.27,<6" sentencepiece protobuf tiktoken jinja2'
    return [install, "from transformers import AutoTokenizer", "", *_loading(source, show_paths)]


def _loading(source: Source, show_paths: bool) -> list[str]:
    settings: dict[str, object] = {**load_arguments(source.files)}
    # Otherwise transformers would ask whether to run the model's code.
    if any(b'"auto_map"' in source.files.get(name, b"") for name in CONFIG_FILES):
        settings["trust_remote_code"] = False
    remarks = []
    if source.origin == "hub" and (place := parse_hub_name(source.location)):
        folder = place.repository
        settings |= {key: value for key, value in (("subfolder", place.path), ("revision", place.revision)) if value}
    elif source.origin == "file" and show_paths and not source.location.endswith(".zip"):
        folder = source.location
    else:
        folder = "./" + download_name(source).removesuffix(".zip")
        remarks = [f'# "Save tokenizer" under Share in Tokenloupe gives a zip. Unpack it as {folder}.']
    return [*remarks, f"tokenizer = {written_call('AutoTokenizer.from_pretrained', folder, **settings)}"]
