"""Texts that pages open on when the visitor has entered none."""

from tokenloupe.config.about import Example
from tokenloupe.config.source import Source
from tokenloupe.inputs.conversations import Conversation

GENERAL = (
    Example("A sentence", "Tokenizers split text unbelievably fast, don't they?"),
    Example("Many scripts", "Naïve café 日本語 שלום नमस्ते 👩‍🔬"),
    Example("Code", "for i in range(10):\n    total += 3.14 * i"),
)
COMPARISON = (
    Example(
        "Four alphabets",
        "GATTACA-SH-X-acgt<nl>",
        "Each tokenizer knows a part of this text, and each meets the rest in its own way.",
    ),
)


EXPLANATION = (
    Example("One word", "unbelievably"),
    Example(
        "With a space before", " unbelievably", "Where a space belongs to its word, it makes this a different piece."
    ),
)
CONVERSATION = Conversation(
    [{"role": "user", "content": "What is a token?"}, {"role": "assistant", "content": "A piece of text with an id."}]
).as_json(1)


def examples_for(source: Source) -> tuple[Example, ...]:
    return source.about.examples or GENERAL


def examples_to_compare(sources: list[Source]) -> tuple[Example, ...]:
    return COMPARISON + GENERAL[:1] if all(source.about.examples for source in sources) else GENERAL


def example_corpus(source: Source) -> str:
    return "\n".join(example.text for example in examples_for(source))


def examples_to_explain(source: Source) -> tuple[Example, ...]:
    return source.about.examples or (*EXPLANATION, *GENERAL[:2])
