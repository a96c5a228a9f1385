"""The user's choices about how a conversation is rendered."""

import json
from dataclasses import dataclass
from typing import Any

from tokenloupe.config.model_facts import ModelFacts
from tokenloupe.errors import Refusal
from tokenloupe.text import quoted

_SET_ELSEWHERE = ("messages", "tools", "add_generation_prompt")


class NoTemplate(Refusal):
    """Supplying or choosing a template cures this."""


@dataclass(frozen=True)
class ChatOptions:
    template: str | None = None
    """Jinja source to use in place of the model's own."""
    template_name: str | None = None
    """Which of the model's templates. None chooses as transformers does."""
    generation_prompt: bool = False
    variables: str = "{}"
    """A JSON object of further variables for the template, such as `{"enable_thinking": false}`."""

    def chosen_name(self, facts: ModelFacts, has_tools: bool = False) -> str | None:
        """The name of the model's template that is used, or None if one is supplied."""
        if self.template is not None:
            return None
        templates = facts.chat_templates
        if not templates:
            raise NoTemplate("This tokenizer has no chat template. Supply one to render a conversation.")
        name = self.template_name or ("tool_use" if has_tools and "tool_use" in templates else "default")
        if name not in templates:
            choices = ", ".join(map(quoted, templates))
            raise NoTemplate(f"This tokenizer has no chat template named {quoted(name)}. Choose one of {choices}.")
        return name

    def chosen_template(self, facts: ModelFacts, has_tools: bool = False) -> str:
        name = self.chosen_name(facts, has_tools)
        return self.template or "" if name is None else facts.chat_templates[name]

    def parsed_variables(self) -> dict[str, Any]:
        wanted = 'The template\'s variables must be a JSON object, such as `{"enable_thinking": false}`'
        try:
            variables = json.loads(self.variables.strip() or "{}")
        except json.JSONDecodeError as error:
            place = f"line {error.lineno:,}, column {error.colno:,}"
            raise Refusal(f"{wanted}. There is a mistake at {place}.") from None
        except RecursionError, ValueError:
            variables = None
        if not isinstance(variables, dict):
            raise Refusal(f"{wanted}.")
        if taken := [name for name in _SET_ELSEWHERE if name in variables]:
            raise Refusal(f"`{taken[0]}` comes from the conversation or its own switch. Remove it from the variables.")
        return variables


AS_IN_MODEL = ChatOptions()
