"""Compare on a conversation. Each tokenizer renders another text, so they share no ruler."""

import numpy as np
from markupsafe import Markup

from tokenloupe import workers
from tokenloupe.chat.options import NoTemplate
from tokenloupe.render.markup import h, join, notice, prose, table
from tokenloupe.render.panels.conversation import chat_legend, flag_notices, rendering
from tokenloupe.render.panels.summary import failure
from tokenloupe.text import named, percent
from tokenloupe.workbench import parts
from tokenloupe.workbench.controls.picker import short_names
from tokenloupe.workbench.scene import Canvas
from tokenloupe.workbench.views.base import Outcome, Parameters, Scene, View

_SHOWN_TOKENS = 600


class CompareConversationView(View):
    name = "compare"

    def layout(self) -> str:
        tools = h("div.tools", parts.copy_button("Copy link", "link"))
        return join(
            parts.editor(True),
            h("div.spread.top.costs", parts.slot("costs"), tools),
            parts.tracks("No shared ruler", "div.tracks.unused"),
            parts.slot("renderings"),
        )

    def scene(self, outcome: Outcome, parameters: Parameters) -> Scene:
        rows, cards, without_template = [], [], []
        titles = short_names([source.name for source in self.sources])
        for source, result, chat in zip(self.sources, outcome.results, outcome.chats, strict=True):
            if isinstance(result, NoTemplate) and not source.facts.chat_templates:
                without_template.append(source.name)
                continue
            problem = failure(source.name, result)
            if chat:
                count, trained = len(chat.trace.tokens), int(np.count_nonzero(chat.trained))
                share = h(
                    "small", f" ({percent(trained, count)}", ", inferred" * (chat.trained_from == "inferred"), ")"
                )
                figures = (count, count - chat.overhead, chat.overhead)
                rows.append(
                    [h("b", titles[source.name]), *(f"{figure:,}" for figure in figures), join(f"{trained:,}", share)]
                )
            body = (
                None
                if chat is None
                else join(
                    rendering(workers.describe(source), chat, _SHOWN_TOKENS),
                    flag_notices([(flag, None) for flag in chat.flags]),
                )
            )
            cards.append(h("div.card", h("h3", source.name), problem, body, data_rendering=source.name))
        header = ["tokenizer", "tokens", "of the messages", "of the template", "trained on"]
        legend = next((chat_legend(chat) for chat in outcome.chats if chat), None)
        slots = {
            "costs": table(header, rows, "Cost of the conversation") if rows else "",
            "renderings": join(_left_out(without_template), h("div.cards.wide", cards), legend),
        }
        return Canvas("").scene([], aligned=False) | {"slots": slots, "covers": len(self.shown.text)}


def _left_out(names: list[str]) -> Markup | None:
    sentence = (
        f"Left out for lack of a chat template: {', '.join(map(named, names))}. You can supply one under Template."
    )
    return notice("info", h("p", prose(sentence))) if names else None
