"""Tokenizers in other formats, each converted to a tokenizer.json. Importing this imports none of their libraries."""

from tokenloupe.config.formats.conversion import convert, reference_ids
from tokenloupe.config.formats.gguf_header import gguf_head
from tokenloupe.config.formats.named_encodings import ENCODING_NAMES, encoding_files
from tokenloupe.config.formats.questions import QUESTIONS, NeedsAnswer, Question
from tokenloupe.config.formats.recognition import HEAD_BYTES, Format, companions, recognise
from tokenloupe.config.formats.results import Converted, Disagreement

__all__ = [
    "ENCODING_NAMES",
    "HEAD_BYTES",
    "QUESTIONS",
    "Converted",
    "Disagreement",
    "Format",
    "NeedsAnswer",
    "Question",
    "companions",
    "convert",
    "encoding_files",
    "gguf_head",
    "recognise",
    "reference_ids",
]
