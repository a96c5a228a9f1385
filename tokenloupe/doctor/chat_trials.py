"""A model's chat templates under examination, each given its sample conversations in the form that it takes."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from tokenloupe.chat.options import ChatOptions
from tokenloupe.chat.renderer import Renderer, renderer_for
from tokenloupe.chat.samples import ANSWER, CALL, QUESTION, RESULT, SECOND_ANSWER, SECOND_QUESTION, SYSTEM, TOOLS
from tokenloupe.chat.trace import TemplateFailure
from tokenloupe.chat.turns import TurnFinder
from tokenloupe.config.model_facts import ModelFacts
from tokenloupe.config.model_files import TEMPLATE_FOLDER, TOKENIZER_CONFIG
from tokenloupe.config.vocabulary import pointer_to
from tokenloupe.doctor.findings import Finding, Severity
from tokenloupe.doctor.model_folder import Folder
from tokenloupe.inputs.conversations import Conversation, Message
from tokenloupe.text import quoted

SAMPLES: dict[str, tuple[list[Message], bool]] = {
    "one question": ([QUESTION], True),
    "a question and its answer": ([QUESTION, ANSWER], False),
    "two questions and their answers": ([QUESTION, ANSWER, SECOND_QUESTION, SECOND_ANSWER], False),
    "a system message and a question": ([SYSTEM, QUESTION], True),
    "a tool call and its result": ([QUESTION, CALL, RESULT], True),
}
"""Each with whether it asks for the generation prompt."""

_GIVEN = {"messages", "tools", "documents", "add_generation_prompt"}
# A template that loops costs seconds.
_MOST_TEMPLATES = 6
_MOST_VARIABLES = 20


@dataclass(frozen=True)
class Form:
    """What a template may fairly ask of its caller."""

    parts: bool = False
    """Content as a list of parts, as templates for images do."""
    tools: bool = False
    variables: tuple[str, ...] = ()
    """Of its own, without which it fails."""
    arguments_as_text: bool = False

    def of(self, conversation: Conversation) -> Conversation:
        tools = TOOLS if self.tools else conversation.tools
        return Conversation([self._message(message) for message in conversation.messages], tools)

    def _message(self, message: Message) -> Message:
        if self.parts and message["content"]:
            return message | {"content": [{"type": "text", "text": message["content"]}]}
        if self.arguments_as_text and "tool_calls" in message:
            [call] = message["tool_calls"]
            function = call["function"] | {"arguments": json.dumps(call["function"]["arguments"])}
            return message | {"tool_calls": [call | {"function": function}]}
        return message


class Trial:
    def __init__(self, facts: ModelFacts, name: str, place: tuple[str, str]) -> None:
        self.name, self.source = name, facts.chat_templates[name]
        self.title = "The chat template" if name == "default" else f"The chat template {quoted(name)}"
        self._facts, self._place = facts, place
        self.form = Form()
        self.texts: dict[str, str] = {}
        """By the names of the samples that it renders."""
        self.failures: dict[str, TemplateFailure] = {}
        self.fatal: TemplateFailure | None = None
        """It does not compile, or runs away."""
        try:
            self.form = self._fitting_form()
            for sample, (messages, prompted) in SAMPLES.items():
                self._try(sample, Conversation(messages, TOOLS if CALL in messages else None), prompted)
        except TemplateFailure as failure:
            self.fatal, self.texts, self.failures = failure, {}, {}

    @property
    def renderer(self) -> Renderer:
        return self._renderer(self.form)

    @cached_property
    def knows_tools(self) -> bool:
        return "tool_calls" in self.source or "tools" in self._variables

    @cached_property
    def turns(self) -> TurnFinder:
        return TurnFinder(lambda conversation, prompted: self.renderer.text(self.form.of(conversation), prompted))

    def finding(self, severity: Severity, message: str, witness: str | None = None) -> Finding:
        file, pointer = self._place
        return Finding(severity, message, pointer, witness, file=file)

    @cached_property
    def _variables(self) -> set[str]:
        return self._renderer(Form()).template.variables

    def _renderer(self, form: Form) -> Renderer:
        variables = json.dumps(dict.fromkeys(form.variables, ""))
        return renderer_for(self._facts, ChatOptions(template_name=self.name, variables=variables))

    def _render(self, form: Form, conversation: Conversation, prompted: bool) -> str | TemplateFailure:
        try:
            return self._renderer(form).text(form.of(conversation), prompted)
        except TemplateFailure as failure:
            if failure.kind in ("raised", "error"):
                return failure
            raise

    def _fitting_form(self) -> Form:
        """The plainest in which it takes a question and its answer, or failing that, the most of them."""

        def arrived(form: Form) -> int:
            messages = [QUESTION, ANSWER]
            texts = [self._render(form, Conversation(messages[:count]), count == 1) for count in (1, 2)]
            return sum(
                1 + (message["content"] in text) if isinstance(text, str) else 0
                for message, text in zip(messages, texts, strict=True)
            )

        own = tuple(sorted(name for name in self._variables - _GIVEN if not name.endswith("_token")))[:_MOST_VARIABLES]
        best, most = Form(), -1
        for form in (Form(), Form(parts=True), Form(tools=True), Form(variables=own)):
            # A list of parts that is printed whole holds the content too, but is no fit.
            if form.parts and "'type': 'text'" in str(self._render(form, Conversation([QUESTION, ANSWER]), False)):
                continue
            if (score := arrived(form)) > most:
                best, most = form, score
            if most == 4:
                break
        needed = (name for name in best.variables if arrived(Form(variables=tuple(sorted({*own} - {name})))) < most)
        return replace(best, variables=tuple(needed) or best.variables)

    def _try(self, sample: str, conversation: Conversation, prompted: bool) -> None:
        outcome = self._render(self.form, conversation, prompted)
        if conversation.tools and not isinstance(outcome, str):
            # As OpenAI's API writes them.
            other = self._render(replace(self.form, arguments_as_text=True), conversation, prompted)
            outcome = other if isinstance(other, str) else outcome
        if isinstance(outcome, str):
            self.texts[sample] = outcome
        else:
            self.failures[sample] = outcome


def trials_of(folder: Folder) -> list[Trial]:
    names = sorted(folder.facts.chat_templates, key=lambda name: name != "default")[:_MOST_TEMPLATES]
    return [Trial(folder.facts, name, next(_places(folder, name))) for name in names]


def _places(folder: Folder, name: str) -> Iterator[tuple[str, str]]:
    """The files that may hold a template, with its pointer, in the order in which they count."""
    if (own := "chat_template.jinja" if name == "default" else f"{TEMPLATE_FOLDER}/{name}.jinja") in folder.files:
        yield own, ""
    for file in (TOKENIZER_CONFIG, "chat_template.json"):
        written = folder.settings[file].get("chat_template")
        for index, entry in enumerate(written if isinstance(written, list) else ()):
            if isinstance(entry, dict) and entry.get("name") == name:
                yield file, pointer_to("chat_template", index, "template")
        if written:
            yield file, "/chat_template"
    yield next((file for file in folder.files if file.endswith(".gguf")), TOKENIZER_CONFIG), ""
