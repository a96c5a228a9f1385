"""What surrounds a newly trained model: the steps and special tokens that suit prose, sequences or a lesson."""

from dataclasses import dataclass, field
from typing import Literal

from tokenloupe.build.edits import Insert
from tokenloupe.build.settings import template
from tokenloupe.config.steps import Json

Model = Literal["bpe", "wordpiece", "unigram", "wordlevel", "kmer"]
Material = Literal["prose", "sequences", "lesson"]
MODEL_TITLES: dict[Model, str] = {
    "bpe": "BPE",
    "wordpiece": "WordPiece",
    "unigram": "Unigram",
    "wordlevel": "WordLevel",
    "kmer": "k-mer",
}

# In a smaller vocabulary the 256 bytes would leave too little room for merges.
_SMALLEST_BYTE_LEVEL = 512
_CHARACTERS_FOR_EACH_SPACE = 40
_BERT_TOKENS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
_BERT_INSERTS = Insert(("[CLS]",), ("[SEP]",))
_BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}
_METASPACE = {"type": "Metaspace", "replacement": "▁", "add_prefix_space": True, "prepend_scheme": "always"}
_WORDS = {"type": "BertPreTokenizer"}
_JOIN_WORDS = {"type": "WordPiece", "prefix": "##", "cleanup": True}


@dataclass(frozen=True)
class Pipeline:
    specials: tuple[str, ...]
    unknown: str | None
    inserted: Insert = field(default_factory=Insert)
    normalizer: Json | None = None
    splitters: tuple[Json, ...] = ()
    decoder: Json | None = None

    @property
    def is_byte_level(self) -> bool:
        return _BYTE_LEVEL in self.splitters

    def document(self, model: Json) -> Json:
        """The model's first entries must be the special tokens."""
        ids = {token: token_id for token_id, token in enumerate(self.specials)}
        flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False) | {"special": True}
        splitters = {"type": "Sequence", "pretokenizers": list(self.splitters)}
        return {
            "version": "1.0",
            "truncation": None,
            "padding": None,
            "added_tokens": [{"id": token_id, "content": token, **flags} for token, token_id in ids.items()],
            "normalizer": self.normalizer,
            "pre_tokenizer": splitters if self.splitters[1:] else next(iter(self.splitters), None),
            "post_processor": template(self.inserted, ids) if self.inserted != Insert() else None,
            "decoder": self.decoder,
            "model": model,
        }


def material_of(sample: list[str]) -> Material:
    """Sequences are ASCII and all but unbroken."""
    text = "".join(sample)
    return "sequences" if text.isascii() and text.count(" ") * _CHARACTERS_FOR_EACH_SPACE < len(text) else "prose"


def split_into(pattern: str) -> Json:
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": False}


def pipeline_for(model: Model, material: Material, size: int) -> Pipeline:
    if material == "sequences":
        steps = [_replace("^##(?=.)", "")] * (model == "wordpiece") + [{"type": "Fuse"}]
        decoder = {"type": "Sequence", "decoders": steps} if steps[1:] else steps[0]
        return Pipeline(_BERT_TOKENS, "[UNK]", _BERT_INSERTS, _replace(r"\s+", ""), decoder=decoder)
    if model in ("wordpiece", "wordlevel"):
        specials, inserted = (("[UNK]",), Insert()) if material == "lesson" else (_BERT_TOKENS, _BERT_INSERTS)
        return Pipeline(specials, "[UNK]", inserted, None, (_WORDS,), _JOIN_WORDS if model == "wordpiece" else None)
    if material == "lesson":
        splitters = (_METASPACE, {"type": "Punctuation", "behavior": "Isolated"})
        return Pipeline(("[UNK]",), "[UNK]", Insert(), _replace(r"\s+", " "), splitters, _METASPACE)
    if model == "bpe" and size >= _SMALLEST_BYTE_LEVEL:
        return Pipeline(("<|endoftext|>", "<|pad|>"), None, splitters=(_BYTE_LEVEL,), decoder=_BYTE_LEVEL)
    return Pipeline(("<pad>", "</s>", "<unk>"), "<unk>", Insert(end=("</s>",)), None, (_METASPACE,), _METASPACE)


def _replace(pattern: str, content: str) -> Json:
    return {"type": "Replace", "pattern": {"Regex": pattern}, "content": content}
