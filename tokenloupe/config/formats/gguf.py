"""The tokenizer in a GGUF file, as llama.cpp runs it.

transformers' converter is not used: it ignores most of llama.cpp's pre-tokenizers, and is slow to import.
"""

import base64
import io
import math
from collections.abc import Callable, Mapping

from tokenloupe.config.formats import parts, scored_pieces
from tokenloupe.config.formats.gguf_header import Header, read_header
from tokenloupe.config.formats.gguf_vocabulary import BYTE, NORMAL, UNUSED, Vocabulary
from tokenloupe.config.formats.questions import PRE_TOKENIZER, NeedsAnswer
from tokenloupe.config.formats.results import Draft, by_role
from tokenloupe.config.formats.split_patterns import PRE_TOKENIZERS
from tokenloupe.config.load_errors import NotATokenizer
from tokenloupe.config.model_facts import Embedding, ModelFacts
from tokenloupe.config.steps import Json
from tokenloupe.errors import Refusal
from tokenloupe.text import counted, quoted

_EMBEDDING = "token_embd.weight"
_ROLES = by_role(bos="bos", eos="eos", pad="padding", unk="unknown", sep="seperator", mask="mask")
_TEMPLATE = "tokenizer.chat_template"
# To strip accents, llama.cpp keeps the first part of each character, even of a Hangul syllable.
_HANGUL_TAIL = r"(?<=[\x{1100}-\x{1112}])[\x{1161}-\x{1175}][\x{11A8}-\x{11C2}]?"

_Built = tuple[Json, tuple[str, ...]]


def read(files: Mapping[str, bytes], answers: Mapping[str, str]) -> Draft:
    [(name, data)] = files.items()
    header = read_header(io.BytesIO(data), name)
    vocabulary = Vocabulary(name, header.metadata)
    if vocabulary.model not in _BUILDERS:
        raise Refusal(
            f"{vocabulary.name} has a tokenizer of the kind {quoted(vocabulary.model)}, which cannot be converted."
            f" These kinds can: {', '.join(_BUILDERS)}."
        )
    document, remarks = _BUILDERS[vocabulary.model](vocabulary, answers)
    return Draft(document, _facts(name, vocabulary, header), remarks)


def _facts(name: str, vocabulary: Vocabulary, header: Header) -> ModelFacts:
    shape = header.shapes.get(_EMBEDDING, ())
    templates = [key for key in header.metadata if key == _TEMPLATE or key.startswith(_TEMPLATE + ".")]
    return ModelFacts(
        special_tokens={role: token for role, key in _ROLES.items() if (token := vocabulary.token_of(key))},
        max_length=vocabulary.field(vocabulary.field("general.architecture", str, "") + ".context_length", int),
        embedding=Embedding(shape[1], name, _EMBEDDING) if len(shape) == 2 else None,
        chat_templates={key[len(_TEMPLATE) + 1 :] or "default": vocabulary.field(key, str) for key in templates},
    )


def _listed_merges(vocabulary: Vocabulary, answers: Mapping[str, str]) -> _Built:
    written = "gemma4" if vocabulary.model == "gemma4" else vocabulary.setting("pre", str)
    answer = answers.get(PRE_TOKENIZER.key)
    if (name := answer or written) not in PRE_TOKENIZERS:
        said = f"names the pre-tokenizer {quoted(name)}, which is not known here" if name else "names no pre-tokenizer"
        raise NeedsAnswer(f"{vocabulary.name} {said}.", PRE_TOKENIZER)
    family = PRE_TOKENIZERS[name]
    splits = [parts.split(pattern) for pattern in family.patterns]
    model = {"type": "BPE", "ignore_merges": family.ignore_merges, "byte_fallback": not family.byte_level}
    if family.byte_level:
        stages = {"pre_tokenizer": [*splits, parts.TO_BYTES], "decoder": [parts.TO_BYTES]}
    else:
        stages = {"normalizer": [parts.MARK_SPACES], "pre_tokenizer": splits}
        stages["decoder"] = parts.unmark_spaces(byte_fallback=True, prefixed=False)
    merges, broken = _merges(vocabulary)
    document = parts.document(
        model | {"vocab": vocabulary.ids, "merges": merges},
        vocabulary.added_tokens(),
        post_processor=_template(vocabulary, start=family.adds_start, end=False),
        **stages,
    )
    remarks = [f"The pre-tokenizer is llama.cpp's {quoted(name)}{', as you chose' if answer else ''}."]
    if broken:
        remarks.append(
            f"Left out: {counted(len(broken), 'merge')} of tokens that the vocabulary lacks, such as"
            f" {quoted(broken[0])}. llama.cpp may give other ids where one applies."
        )
    return document, tuple(remarks)


def _merges(vocabulary: Vocabulary) -> tuple[list[tuple[str, str]], list[str]]:
    """Those that `tokenizers` accepts, and the others."""
    if (lines := vocabulary.setting("merges", list[str])) is None:
        raise NotATokenizer(f"{vocabulary.name} has a BPE vocabulary without `tokenizer.ggml.merges`.")
    ids, merges, broken = vocabulary.ids, [], []
    # Of a merge that is listed twice, llama.cpp keeps the first rank and `tokenizers` the last.
    for line in dict.fromkeys(lines):
        cut = line.find(" ", 1)
        left, right = line[:cut], line[cut + 1 :]
        if cut > 0 and left in ids and right in ids and left + right in ids:
            merges.append((left, right))
        else:
            broken.append(line)
    return merges, broken


def _scored_merges(vocabulary: Vocabulary, answers: Mapping[str, str]) -> _Built:
    scores = dict(zip(vocabulary.tokens, _scores(vocabulary), strict=True))
    prefix, has_bytes = vocabulary.setting("add_space_prefix", bool, True), "<0x0A>" in vocabulary.ids
    model = {"type": "BPE", "unk_token": vocabulary.token_of("unknown"), "fuse_unk": True, "byte_fallback": has_bytes}
    return parts.document(
        model | {"vocab": vocabulary.ids, "merges": scored_pieces.merges_by_score(scores)},
        vocabulary.added_tokens(),
        normalizer=scored_pieces.normalizer(None, tidy_spaces=False, prefix=prefix),
        post_processor=_template(vocabulary, start=True, end=False),
        decoder=parts.unmark_spaces(has_bytes, prefix),
    ), ()


def _unigram(vocabulary: Vocabulary, answers: Mapping[str, str]) -> _Built:
    charsmap = bytes(byte & 0xFF for byte in vocabulary.setting("precompiled_charsmap", list[int], ()))
    prefix = vocabulary.setting("add_space_prefix", bool, False)
    tidy = vocabulary.setting("remove_extra_whitespaces", bool, False)
    composing = [{"type": "NFC"}] * vocabulary.setting("normalizer.nfc", bool, False)
    typed = list(zip(vocabulary.tokens, vocabulary.types, strict=True))
    pieces = list(zip(vocabulary.tokens, _scores(vocabulary), strict=True))
    return parts.document(
        {"type": "Unigram", "unk_id": vocabulary.id_of("unknown"), "vocab": pieces},
        vocabulary.added_tokens(),
        normalizer=composing + scored_pieces.normalizer(base64.b64encode(charsmap).decode(), tidy, prefix),
        pre_tokenizer=scored_pieces.break_up(
            [token for token, kind in typed if kind == BYTE], [token for token, kind in typed if kind == NORMAL]
        ),
        post_processor=_template(vocabulary, start=False, end=True),
        decoder=parts.unmark_spaces(False, prefix),
    ), ()


def _scores(vocabulary: Vocabulary) -> list[float]:
    scores = vocabulary.column("scores", list[float], 0.0)
    if not all(map(math.isfinite, scores)):
        raise NotATokenizer(f"{vocabulary.name} has a score in `tokenizer.ggml.scores` that is not a finite number.")
    return scores


def _wordpiece(vocabulary: Vocabulary, answers: Mapping[str, str]) -> _Built:
    # GGUF marks the entries that start a word, where WordPiece marks the others.
    vocabulary.tokens = [
        token if kind not in (NORMAL, UNUSED) or (token[0], token[-1]) == ("[", "]") else _wordpiece_entry(token)
        for token, kind in zip(vocabulary.tokens, vocabulary.types, strict=True)
    ]
    if (unknown := vocabulary.token_of("unknown")) is None:
        raise NotATokenizer(f"{vocabulary.name} has a WordPiece vocabulary with no unknown token.")
    lower = vocabulary.setting("normalizer.lowercase", bool, True)
    strip = vocabulary.setting("normalizer.strip_accents", bool, lower)
    cleaning = {"type": "BertNormalizer", "clean_text": True, "handle_chinese_chars": True}
    model = {"type": "WordPiece", "unk_token": unknown, "continuing_subword_prefix": "##"}
    entries = {token: token_id for token_id, token in enumerate(vocabulary.tokens)}
    document = parts.document(
        model | {"max_input_chars_per_word": 1000, "vocab": entries},
        vocabulary.added_tokens(),
        normalizer=[
            cleaning | {"strip_accents": strip, "lowercase": lower},
            *[parts.replace(_HANGUL_TAIL, "")] * strip,
        ],
        pre_tokenizer=[{"type": "BertPreTokenizer"}],
        post_processor=_wrap(vocabulary, vocabulary.id_of("bos"), vocabulary.id_of("seperator")),
        decoder=[{"type": "WordPiece", "prefix": "##", "cleanup": True}],
    )
    return document, ("As in llama.cpp, a Hangul syllable is cut to its first letter.",) * strip


def _wordpiece_entry(token: str) -> str:
    return token[1:] if token.startswith(parts.SPACE_MARK) and token[1:] else "##" + token


def _template(vocabulary: Vocabulary, start: bool, end: bool) -> list[Json]:
    """`start` and `end` say what is added where the file is silent."""
    return _wrap(
        vocabulary,
        vocabulary.id_of("bos") if vocabulary.setting("add_bos_token", bool, start) else None,
        vocabulary.id_of("eos") if vocabulary.setting("add_eos_token", bool, end) else None,
    )


def _wrap(vocabulary: Vocabulary, start: int | None, end: int | None) -> list[Json]:
    tokens = {token_id: vocabulary.tokens[token_id] for token_id in (start, end) if token_id is not None}
    if not tokens:
        return []

    def items(sequence: str, type_id: int, before: int | None) -> list[Json]:
        opening, closing = (
            [] if token_id is None else [{"SpecialToken": {"id": tokens[token_id], "type_id": type_id}}]
            for token_id in (before, end)
        )
        return [*opening, {"Sequence": {"id": sequence, "type_id": type_id}}, *closing]

    single, second = items("A", 0, start), items("B", 1, start if end is None else None)
    special = {token: {"id": token, "ids": [token_id], "tokens": [token]} for token_id, token in tokens.items()}
    return [{"type": "TemplateProcessing", "single": single, "pair": single + second, "special_tokens": special}]


# By the value of `tokenizer.ggml.model`.
_BUILDERS: dict[str, Callable[[Vocabulary, Mapping[str, str]], _Built]] = {
    "gpt2": _listed_merges,
    "gemma4": _listed_merges,
    "llama": _scored_merges,
    "t5": _unigram,
    "bert": _wordpiece,
}
