"""The vocabulary in a GGUF header, with the defaults and corrections that llama.cpp applies on loading it."""

import re
from typing import Any

import msgspec

from tokenloupe.config.formats import parts
from tokenloupe.config.load_errors import NotATokenizer
from tokenloupe.config.steps import Json
from tokenloupe.text import named

NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE = range(1, 7)

_PREFIX = "tokenizer.ggml."
_DEFAULT_IDS = {
    "llama": {"unknown": 0, "bos": 1, "eos": 2},
    "bert": {"padding": 0, "unknown": 100, "bos": 101, "seperator": 102},
    "t5": {"padding": 0, "eos": 1, "unknown": 2},
}
# llama.cpp makes these special whatever type the file gives them.
_ALWAYS_SPECIAL = (
    "</s> <eos> [EOS] <EOT> _<EOT> [EOT] <|eot_id|> <|eom_id|> <|im_end|> <|end|> <|endoftext|> <|end_of_text|>"
    " <end_of_turn> <end_of_utterance> <｜end▁of▁sentence｜> <turn|> <|tool_response> <|return|> <|call|> <|calls|>"
    " <|flush|> <|channel|> <|message|> <|start|> <|constrain|>"
)
# And one of each of these, unless the file gives that role's id.
_SPECIAL_BY_ROLE = {
    ("fim_pre", "prefix"): "<|fim_prefix|> <fim-prefix> <fim_prefix> <｜fim▁begin｜> <PRE> ▁<PRE> <|code_prefix|>",
    ("fim_suf", "suffix"): "<|fim_suffix|> <fim-suffix> <fim_suffix> <｜fim▁hole｜> <SUF> ▁<SUF> <|code_suffix|>",
    ("fim_mid", "middle"): "<|fim_middle|> <fim-middle> <fim_middle> <｜fim▁end｜> <MID> ▁<MID> <|code_middle|>",
    ("fim_pad",): "<|fim_pad|> <fim-pad> <fim_pad> <PAD> [PAD]",
    ("fim_rep",): "<|fim_repo|> <|repo_name|> <fim-repo> <REPO> <reponame>",
    ("fim_sep",): "<|file_sep|>",
}
# The format has no field for tokens that take the spaces beside them, so llama.cpp goes by other fields.
# Each rule is a field, what to find in it, the side, and the tokens.
_STRIPPING = (
    ("tokenizer.ggml.pre", "jina-v2-(de|es|code)", "lstrip", "<mask>"),
    ("general.architecture", "nomic-bert-moe|jina-bert-v3", "lstrip", "<mask>"),
    ("general.name", "modern-bert", "lstrip", r"\[MASK\]"),
    ("general.name", "phi-?3", "rstrip", r"(?!<unk>|<s>|<\|endoftext\|>).*"),
)


class Vocabulary:
    def __init__(self, name: str, metadata: dict[str, Any]) -> None:
        self.name, self._metadata = named(name), metadata
        self.model: str = self.setting("model", str, "none")
        if self.model in ("none", "no_vocab") or not (tokens := self.setting("tokens", list[str])):
            advice = " It is a later part of a split model: open the first." if metadata.get("split.no") else ""
            raise NotATokenizer(f"{self.name} is a GGUF file with no tokenizer in it.{advice}")
        parts.check_lengths(name, tokens)
        self.tokens: list[str] = [token or f"[EMPTY_{token_id}]" for token_id, token in enumerate(tokens)]
        self.types: list[int] = self.column("token_type", list[int], NORMAL)
        self.ids = {token: token_id for token_id, token in enumerate(self.tokens)}
        self._correct_types()

    def field(self, key: str, kind: Any, default: Any = None) -> Any:
        if key not in self._metadata:
            return default
        try:
            return msgspec.convert(self._metadata[key], kind)
        except msgspec.ValidationError as error:
            raise NotATokenizer(f"{named(key)} in {self.name} has the wrong type: {named(str(error))}.") from None

    def setting(self, key: str, kind: Any, default: Any = None) -> Any:
        return self.field(_PREFIX + key, kind, default)

    def column(self, key: str, kind: Any, default: Any) -> list[Any]:
        """A value for each token."""
        values = self.setting(key, kind, [default] * len(self.tokens))
        if len(values) < len(self.tokens):
            raise NotATokenizer(
                f"{self.name} has {len(self.tokens):,} tokens, but only {len(values):,} values in `{_PREFIX}{key}`."
            )
        return values[: len(self.tokens)]

    def id_of(self, role: str) -> int | None:
        """A role is a field's name without `_token_id`."""
        for token_id in (self.setting(f"{role}_token_id", int), _DEFAULT_IDS.get(self.model, {}).get(role)):
            if token_id is not None and 0 <= token_id < len(self.tokens):
                return token_id
        return None

    def token_of(self, role: str) -> str | None:
        return None if (token_id := self.id_of(role)) is None else self.tokens[token_id]

    def added_tokens(self) -> list[Json]:
        rules = [rule[2:] for rule in _STRIPPING if re.search(rule[1], self.field(rule[0], str, "").lower())]
        return [
            parts.added_token(token_id, token, special=kind != USER_DEFINED)
            | {side: True for side, tokens in rules if re.fullmatch(tokens, token)}
            for token_id, (token, kind) in enumerate(zip(self.tokens, self.types, strict=True))
            if kind in (UNKNOWN, CONTROL, USER_DEFINED)
        ]

    def _correct_types(self) -> None:
        special = _ALWAYS_SPECIAL.split()
        # Where this token ends a turn, `</s>` is only an HTML tag.
        if "<|tool_response>" in self.ids and "</s>" in self.ids:
            special.remove("</s>")
            self.types[self.ids["</s>"]] = NORMAL
        for roles, spellings in _SPECIAL_BY_ROLE.items():
            if all(self.id_of(role) is None for role in roles):
                special += [token for token in spellings.split() if token in self.ids][:1]
        for token in self.ids.keys() & special:
            self.types[self.ids[token]] = CONTROL
