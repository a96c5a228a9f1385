"""Every limit of the product. docs/limits.md lists them for users."""

MEGABYTE = 1_000_000

SCREEN_CHARACTERS = 2_000_000
RECORD_CHARACTERS = 5_000_000
UNCUT_CHARACTERS = 20_000_000
CELL_CHARACTERS = 50_000_000
EXPLAINED_CHARACTERS = 1_000_000
NOTEBOOK_CHARACTERS = 5000
NOTEBOOK_SPANS = 1000
NOTEBOOK_EXPLAINED_CHARACTERS = 200
SECOND_TEXT_CHARACTERS = 100_000
ENCODING_TOKENS = 10_000_000
TOKENIZER_BYTES = 100 * MEGABYTE
FOLDER_BYTES = 200 * MEGABYTE
FOLDER_FILES = 500
WEIGHTS_HEAD_BYTES = 25 * MEGABYTE
CHECKED_CHARACTERS = 20_000
ZIP_ENTRIES = 20_000
PIECE_CHARACTERS = 10_000
GGUF_HEADER_BYTES = 64 * MEGABYTE
OWN_BYTES = 500 * MEGABYTE
OWN_TOKENIZERS = 100
LINKED_TOKENIZERS = 12
CACHE_BYTES = 2000 * MEGABYTE
CACHE_IDLE_SECONDS = 150
DATA_FILE_BYTES = 200 * MEGABYTE
UNPACKED_BYTES = 2000 * MEGABYTE
BROWSED_RECORDS = 500_000
BROWSED_CHARACTERS = 50_000_000
GROUPS = 10_000
TRAINING_CHARACTERS = 2_000_000
DISTINCT_WORD_CHARACTERS = 20_000_000
UNIGRAM_WORD_CHARACTERS = 2_000_000
BUILD_ENTRIES = 300_000
LONGEST_KMER = 12
MEASURED_CHARACTERS = 2_000_000
DECODED_CHARACTERS = 100_000
DECODED_TOKENS = 20_000
DECODED_ROWS = 64
TEMPLATE_CHARACTERS = 200_000
TEMPLATE_SECONDS = 2.0
CALL_SECONDS = 30.0
CALL_MEMORY_BYTES = 4 * 1024**3

DATA_FILE_TOO_LARGE = (
    f"is larger than the limit of {DATA_FILE_BYTES // MEGABYTE} MB for an upload. "
    "The command tokenloupe profile streams a file of any size."
)


def text_too_long(characters: str) -> str:
    return (
        f"This text has {characters} characters, and the limit for one text on screen is "
        f"{SCREEN_CHARACTERS:,}. The previous text is kept. Paste a part of it, or use the command line."
    )


def second_text_too_long(characters: int) -> str:
    return (
        f"This second text has {characters:,} characters, and the limit is {SECOND_TEXT_CHARACTERS:,}, "
        "so it is not used."
    )


def record_too_long(characters: int) -> str:
    return (
        f"it has {characters:,} characters, and the limit for one library call is "
        f"{RECORD_CHARACTERS:,}. Split it into shorter records."
    )


def record_cannot_be_cut(characters: int) -> str:
    return (
        f"it has a stretch of {characters:,} characters that cannot be cut without changing this tokenizer's tokens, "
        f"and the limit for that is {UNCUT_CHARACTERS:,}. Split it into shorter records."
    )


def too_long_to_explain(characters: int) -> str:
    return (
        f"has {characters:,} characters, and the limit for explaining one record as JSON is "
        f"{EXPLAINED_CHARACTERS:,}. Split it into shorter records, for instance with `--read-as lines`."
    )


def tokenizer_too_large(size: int, file: str = "This file") -> str:
    return (
        f"{file} has {size / MEGABYTE:,.0f} MB, and the limit for a tokenizer's file is "
        f"{TOKENIZER_BYTES // MEGABYTE} MB. Check that it is the tokenizer and not the model's weights."
    )


def other_format_too_large(name: str, size: int) -> str:
    return (
        f"{name} has {size / MEGABYTE:,.0f} MB, and the limit for a tokenizer's file is "
        f"{TOKENIZER_BYTES // MEGABYTE} MB. Check that it is the tokenizer and not the model's weights."
    )


def gguf_header_too_large(name: str) -> str:
    return f"{name} is damaged, or its GGUF header is past the limit of {GGUF_HEADER_BYTES // MEGABYTE} MB."


def piece_too_long(name: str, characters: int) -> str:
    return f"{name} has a token of {characters:,} characters, and the limit is {PIECE_CHARACTERS:,}."


def template_too_long(characters: int) -> str:
    return f"This chat template has {characters:,} characters, and the limit is {TEMPLATE_CHARACTERS:,}."


def template_too_slow(where: str) -> str:
    return (
        f"The chat template was stopped{where} after {TEMPLATE_SECONDS:g} seconds, the limit for one conversation. "
        "Look for a loop that runs too long."
    )


def rendering_too_long(where: str) -> str:
    return (
        f"The chat template was stopped{where}: its text passed {RECORD_CHARACTERS:,} characters, "
        "the limit for one conversation."
    )


def learned_from_a_part(characters: int) -> str:
    return (
        f"This was learned from the first {characters:,} characters, where the data's distinct words reached the "
        "limit. Shuffle the records if the later ones differ."
    )


def too_many_own() -> str:
    return (
        f"One browser can hold {OWN_TOKENIZERS} tokenizers of your own, or {OWN_BYTES // MEGABYTE} MB. "
        "Remove one under Your own."
    )


def unpacks_too_large() -> str:
    return (
        f"This file unpacks to more than the limit of {UNPACKED_BYTES // MEGABYTE:,} MB for an upload. "
        "`tokenloupe profile` streams a file of any size."
    )


def record_too_long_to_show(characters: int) -> str:
    return (
        f"This record has {characters:,} characters, and the limit for one text on screen is "
        f"{SCREEN_CHARACTERS:,}. Corpus can count it."
    )
