"""A conversation to its text, with where its contents and its trained spans lie. No tokenizer is involved yet."""

from functools import lru_cache
from typing import NamedTuple

from tokenloupe.chat.attribution import Attribution, attribute
from tokenloupe.chat.options import ChatOptions
from tokenloupe.chat.rendering import Span, Template
from tokenloupe.chat.trace import TrainedFrom
from tokenloupe.chat.turns import TurnFinder
from tokenloupe.config.model_facts import ModelFacts
from tokenloupe.inputs.conversations import Conversation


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
        self._turns = TurnFinder(self.text)

    def text(self, conversation: Conversation, prompted: bool = False) -> str:
        return self.template.render(conversation.messages, self._all_variables(conversation, prompted))[0]

    def render(self, conversation: Conversation, prompted: bool = False) -> Rendering:
        messages, variables = conversation.messages, self._all_variables(conversation, prompted)
        text, trained = self.template.render(messages, variables)
        found = attribute(messages, text, lambda marked: self.template.render(marked, variables)[0])
        if self.trained_from == "inferred":
            trained = self._turns.spans(messages, text, found, prompted)
        return Rendering(text, trained, found)

    def _all_variables(self, conversation: Conversation, prompted: bool) -> dict:
        return self._variables | {"tools": conversation.tools, "add_generation_prompt": prompted}


def renderer_for(facts: ModelFacts, options: ChatOptions, has_tools: bool = False) -> Renderer:
    return _renderer(options.chosen_template(facts, has_tools), tuple(facts.special_tokens.items()), options.variables)


@lru_cache(maxsize=16)
def _renderer(source: str, special_tokens: tuple[tuple[str, str], ...], variables: str) -> Renderer:
    return Renderer(Template(source), dict(special_tokens) | ChatOptions(variables=variables).parsed_variables())
