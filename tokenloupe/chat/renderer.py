"""A conversation to its text, with where its contents and its trained spans lie. No tokenizer is involved yet."""

from functools import lru_cache
from typing import NamedTuple

from tokenloupe.chat.attribution import Attribution, attribute
from tokenloupe.chat.layouts import Layout, Shape, shape_of, stand_ins
from tokenloupe.chat.options import ChatOptions
from tokenloupe.chat.trace import Span, TemplateFailure, TrainedFrom
from tokenloupe.chat.turns import TurnFinder
from tokenloupe.config.model_facts import ModelFacts
from tokenloupe.inputs.conversations import Conversation

# Jinja and transformers take a second to import, which plain text must not pay.
lazy from tokenloupe.chat.rendering import Template


class Rendering(NamedTuple):
    text: str
    trained: list[Span]
    attribution: Attribution


class Renderer:
    """One template with one set of variables."""

    def __init__(self, template: Template, variables: dict) -> None:
        self.template = template
        self.trained_from: TrainedFrom = "template" if template.has_generation_blocks else "inferred"
        self._variables = {"documents": None} | variables
        self.turns = TurnFinder(self.text)
        self._layout = lru_cache(maxsize=512)(self._learn_layout)

    def text(self, conversation: Conversation, prompted: bool = False) -> str:
        return self._plain(conversation, prompted)[0]

    def render(self, conversation: Conversation, prompted: bool = False) -> Rendering:
        text, blocks = self._plain(conversation, prompted)
        if fitting := self._fitting_layout(conversation, prompted, text):
            layout, shape, cores = fitting
            found, inferred = layout.attribution(conversation.messages, shape, cores), layout.trained_spans(cores)
        else:
            found, inferred = self._follow(conversation, prompted, text)
        return Rendering(text, blocks if self.trained_from == "template" else inferred, found)

    def text_and_trained(self, conversation: Conversation, prompted: bool = False) -> tuple[str, list[Span]]:
        """Those parts of `render`, for less."""
        text, blocks = self._plain(conversation, prompted)
        if self.trained_from == "template":
            return text, blocks
        if fitting := self._fitting_layout(conversation, prompted, text):
            layout, _, cores = fitting
            return text, layout.trained_spans(cores)
        return text, self._follow(conversation, prompted, text)[1]

    def _plain(self, conversation: Conversation, prompted: bool) -> tuple[str, list[Span]]:
        variables = self._variables | {"tools": conversation.tools, "add_generation_prompt": prompted}
        return self.template.render(conversation.messages, variables)

    def _follow(self, conversation: Conversation, prompted: bool, text: str) -> tuple[Attribution, list[Span]]:
        """Where the contents are, and the turns if they must be inferred."""
        messages = conversation.messages
        found = attribute(messages, text, lambda marked: self.text(Conversation(marked, conversation.tools), prompted))
        return found, self.turns.spans(messages, text, found, prompted) if self.trained_from == "inferred" else []

    def _fitting_layout(
        self, conversation: Conversation, prompted: bool, text: str
    ) -> tuple[Layout, Shape, list[str]] | None:
        if simple := shape_of(conversation):
            shape, cores = simple
            if (layout := self._layout(shape, prompted)) and layout.gives(text, cores):
                return layout, shape, cores
        return None

    def _learn_layout(self, shape: Shape, prompted: bool) -> Layout | None:
        conversation = Conversation(stand_ins(shape))
        try:
            text = self.text(conversation, prompted)
        except TemplateFailure:
            return None
        found, inferred = self._follow(conversation, prompted, text)
        return Layout.of(text, found, inferred) if found.marked else None


def renderer_for(facts: ModelFacts, options: ChatOptions, has_tools: bool = False) -> Renderer:
    return _renderer(options.chosen_template(facts, has_tools), tuple(facts.special_tokens.items()), options.variables)


@lru_cache(maxsize=16)
def _renderer(source: str, special_tokens: tuple[tuple[str, str], ...], variables: str) -> Renderer:
    return Renderer(Template(source), dict(special_tokens) | ChatOptions(variables=variables).parsed_variables())
