"""The options that say how each record is rendered and cut, shared by `encode` and `profile`."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from tokenloupe import limits
from tokenloupe.analysis.traced_record import Treatment
from tokenloupe.chat.options import AS_IN_MODEL, ChatOptions, NoTemplate
from tokenloupe.cli.terminal import remark
from tokenloupe.errors import Refusal
from tokenloupe.inputs.reader import Reading
from tokenloupe.inputs.records import Kind
from tokenloupe.inputs.shards import open_file
from tokenloupe.pipeline.options import Options
from tokenloupe.text import named

_TEMPLATE_BYTES = limits.MEGABYTE


def treatment_options(command: Callable) -> Callable:
    """Gives the command a `treatment` argument. It goes below `input_options`."""

    @click.option(
        "--max-length",
        type=click.IntRange(0, limits.ENCODING_TOKENS),
        metavar="N",
        help="Truncate to N tokens. 0 turns the file's truncation off.",
    )
    @click.option("--template", metavar="FILE", help="Render conversations with this Jinja chat template.")
    @click.option("--template-name", metavar="NAME", help="Which of the model's own chat templates to use.")
    @click.option("--template-variables", metavar="JSON", default="{}", help="Further variables for the template.")
    @click.option("--generation-prompt", is_flag=True, help="End each conversation with the start of an answer.")
    @wraps(command)
    def with_treatment(
        reading: Reading,
        max_length: int | None,
        template: str | None,
        template_name: str | None,
        template_variables: str,
        generation_prompt: bool,
        no_special_tokens: bool = False,
        **arguments: Any,
    ) -> None:
        source = None if template is None else _template_in(template)
        chat = ChatOptions(source, template_name, generation_prompt, template_variables)
        options = Options(special_tokens=not no_special_tokens, max_length=max_length)
        try:
            command(reading=reading, treatment=Treatment(reading.prepare, options, chat), **arguments)
        except NoTemplate as refusal:
            raise Refusal(with_remedy(refusal)) from None

    return with_treatment


def with_remedy(refusal: Refusal) -> str:
    remedy = " Give a Jinja file with `--template`, or one of the model's own with `--template-name`."
    return str(refusal) + remedy * isinstance(refusal, NoTemplate)


def remark_if_unused(treatment: Treatment, kind: Kind) -> None:
    if kind != "chat" and treatment.chat != AS_IN_MODEL:
        remark("These records are not conversations, so no chat template is applied. See `--read-as chat`.")


def _template_in(path: str) -> str:
    with open_file(Path(path)) as file:
        data = file.read(_TEMPLATE_BYTES + 1)
    if len(data) > _TEMPLATE_BYTES:
        raise Refusal(f"{named(path)} is larger than the limit of 1 MB for a chat template.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Refusal(f"{named(path)} is not UTF-8 text, so it is no chat template.") from None
