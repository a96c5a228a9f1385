"""A loaded tokenizer, and what can be asked of it."""

import os
from collections.abc import Iterable
from typing import Unpack

from tokenloupe import workers
from tokenloupe.api import output
from tokenloupe.api.encoding import Encoding
from tokenloupe.api.explanation import Explanation
from tokenloupe.api.options import EncodeOptions, as_json, refuse_chat_options, treatment_of
from tokenloupe.api.profile import Profile, profile_file, profile_values
from tokenloupe.api.raising import expect_text, raising
from tokenloupe.api.records import Input, kind_of
from tokenloupe.api.report import Report
from tokenloupe.api.sources import Opened, loadable, source_of
from tokenloupe.chat.encode import encode_conversation
from tokenloupe.config.source import Reading
from tokenloupe.errors import InputError
from tokenloupe.inputs import reader
from tokenloupe.inputs.conversations import parse_conversation
from tokenloupe.pipeline.encode import encode
from tokenloupe.pipeline.words import encode_words
from tokenloupe.render.notebook import tokenizer_card


class Tokenizer(Opened):
    """Made by `tokenloupe.load`."""

    @property
    def name(self) -> str:
        return self._source.name

    @property
    def vocabulary_size(self) -> int:
        """With the added tokens."""
        return workers.describe(self._source).vocabulary_size

    @property
    def notes(self) -> list[str]:
        """What holds for any result, such as that the folder's two readings differ."""
        return list(workers.describe(self._source).notes)

    def encode(self, text: Input, second: str | None = None, **options: Unpack[EncodeOptions]) -> Encoding:
        """Encode a text, a pair of texts, a list of words, or a conversation's list of messages."""
        source, kind = self._source, kind_of("text", text)
        treatment = treatment_of(workers.describe(source), options)
        if second is not None and kind != "text":
            raise InputError("`second` goes only with a string.")
        with raising():
            if kind == "chat":
                conversation = parse_conversation(as_json("text", text))
                chat = encode_conversation(source, conversation, treatment.chat, treatment.options)
                return Encoding(source, chat, treatment.options)
            refuse_chat_options(treatment)
            if kind == "words":
                words = [str(word) for word in text]
                return Encoding(source, encode_words(source, words, treatment.options), treatment.options)
            second = None if second is None else str(expect_text("second", second))
            return Encoding(source, encode(source, str(text), treatment.options, second), treatment.options)

    def explain(self, text: str, at: int = 0, length: int = 40, **options: Unpack[EncodeOptions]) -> Explanation:
        """Each stage's output and the model's steps, for about `length` characters around the position `at`."""
        treatment = treatment_of(workers.describe(self._source), options)
        refuse_chat_options(treatment)
        with raising():
            return Explanation(self._source, str(expect_text("text", text)), treatment.options, at, length)

    def check(self) -> Report:
        """Find what is wrong with it."""
        return Report(self._source)

    def profile(
        self,
        records: Iterable[Input] | os.PathLike[str],
        *,
        read_as: str = "auto",
        column: str | None = None,
        group_by: str | None = None,
        encoding: str | None = None,
        **options: Unpack[EncodeOptions],
    ) -> Profile:
        """Count what becomes of many inputs, or of the records of a file or folder, at any size."""
        treatment = treatment_of(workers.describe(self._source), options)
        reading = reader.Reading(read_as, column, encoding=encoding, group_by=group_by)
        with raising():
            if isinstance(records, os.PathLike):
                return profile_file(self._source, treatment, os.fspath(records), reading)
            if reading != reader.Reading():
                raise InputError("`read_as`, `column`, `group_by` and `encoding` apply only to a `pathlib.Path`.")
            return profile_values(self._source, treatment, records)

    def __repr__(self) -> str:
        kind = workers.describe(self._source).model.kind
        return f"<Tokenizer {self.name!r}: {kind}, {self.vocabulary_size:,} entries>"

    def _repr_html_(self) -> str:
        return output.html(tokenizer_card(self._source, workers.describe(self._source)))


def load(
    tokenizer: object,
    *,
    name: str | None = None,
    reading: Reading | None = None,
    split_pattern: str | None = None,
    pre_tokenizer: str | None = None,
    letter_case: str | None = None,
) -> Tokenizer:
    """Load a bundled name, a path, a Hub name, a tiktoken encoding, or a `tokenizers` or transformers object.

    An object is copied as it is now. The last three keywords answer what some file formats leave open.
    """
    given = {"split-pattern": split_pattern, "pre-tokenizer": pre_tokenizer, "letter-case": letter_case}
    answers = {key: expect_text(key.replace("-", "_"), value) for key, value in given.items() if value is not None}
    return Tokenizer(loadable(source_of(tokenizer, reading, answers, name)))


def check(tokenizer: object, *, reading: Reading | None = None) -> Report:
    """Like `load(tokenizer).check()`, and also for a file that does not load."""
    return Report(source_of(tokenizer, reading))
