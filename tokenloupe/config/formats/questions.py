"""What some files leave unsaid, and only the user can tell."""

from dataclasses import dataclass

from tokenloupe.config.formats.split_patterns import PRE_TOKENIZERS, SPLIT_PATTERNS
from tokenloupe.errors import Refusal


@dataclass(frozen=True)
class Question:
    key: str
    """In `answers`, and the name of the command line's option."""
    wording: str
    choices: tuple[str, ...]
    free_text: bool = False


SPLIT_PATTERN = Question(
    "split-pattern", "Which pattern splits the text? Name one, or give the regex.", tuple(SPLIT_PATTERNS), True
)
PRE_TOKENIZER = Question(
    "pre-tokenizer", "Which of llama.cpp's pre-tokenizers splits the text?", tuple(sorted(PRE_TOKENIZERS))
)
LETTER_CASE = Question(
    "letter-case", "Does the model keep letter case, or lower it and strip accents?", ("keep", "lower")
)
QUESTIONS = (SPLIT_PATTERN, PRE_TOKENIZER, LETTER_CASE)


class NeedsAnswer(Refusal):
    """The message says why the question is asked. Whoever shows it adds how to answer."""

    def __init__(self, reason: str, question: Question) -> None:
        super().__init__(f"{reason} {question.wording}")
        self.reason, self.question = reason, question
        self.key, self.wording = question.key, question.wording
        self.choices, self.free_text = question.choices, question.free_text

    def __reduce__(self) -> tuple[type, tuple[str, Question]]:
        return NeedsAnswer, (self.reason, self.question)
