"""A SentencePiece model, such as tokenizer.model or spiece.model.

transformers' converter is not used. It differs from sentencepiece on typed marks, on a Unigram's special pieces and on
spaces as suffixes, and the rest of its work is needed here for GGUF anyway.
"""

import base64
from collections.abc import Mapping

from sentencepiece import SentencePieceProcessor
from sentencepiece.sentencepiece_model_pb2 import ModelProto, TrainerSpec  # type: ignore[attr-defined]

from tokenloupe.config.formats import parts, scored_pieces
from tokenloupe.config.formats.results import Draft, Encoder, by_role
from tokenloupe.config.load_errors import NotATokenizer
from tokenloupe.config.model_facts import ModelFacts
from tokenloupe.config.steps import Json
from tokenloupe.errors import Refusal
from tokenloupe.text import named

_Piece = ModelProto.SentencePiece


def read(files: Mapping[str, bytes], answers: Mapping[str, str]) -> Draft:
    [(name, data)] = files.items()
    processor, proto = _processor(name, data), ModelProto.FromString(data)
    _check(name, proto)
    trainer, spec = proto.trainer_spec, proto.normalizer_spec
    ordinary = {piece.piece: piece.score for piece in proto.pieces if piece.type == _Piece.NORMAL}
    whole = [piece.piece for piece in proto.pieces if piece.type == _Piece.USER_DEFINED]
    reserved = [piece.piece for piece in proto.pieces if piece.type not in (_Piece.NORMAL, _Piece.USER_DEFINED)]

    splits = [parts.split(scored_pieces.any_of(whole))] if whole else []
    model: Json = {"byte_fallback": trainer.byte_fallback}
    if trainer.model_type == TrainerSpec.UNIGRAM:
        splits += scored_pieces.break_up(reserved, list(ordinary))
        vocabulary = [(piece.piece, piece.score) for piece in proto.pieces]
        model = {"type": "Unigram", "unk_id": processor.unk_id(), **model, "vocab": vocabulary}
    else:
        model = {
            "type": "BPE",
            "unk_token": processor.id_to_piece(processor.unk_id()),
            "fuse_unk": True,
            **model,
            "ignore_merges": bool(whole),
            "vocab": {piece.piece: token_id for token_id, piece in enumerate(proto.pieces)},
            "merges": scored_pieces.merges_by_score(ordinary),
        }
    charsmap = base64.b64encode(spec.precompiled_charsmap).decode()
    prefix = spec.add_dummy_prefix and not trainer.treat_whitespace_as_suffix
    normalizer = scored_pieces.normalizer(charsmap, spec.remove_extra_whitespaces, prefix, spec.escape_whitespaces)
    if spec.add_dummy_prefix and not prefix:
        normalizer.append(parts.replace(r"(?<=\O)\z", parts.SPACE_MARK))
    document = parts.document(
        model, normalizer=normalizer, pre_tokenizer=splits, decoder=parts.unmark_spaces(trainer.byte_fallback, prefix)
    )
    ids = (processor.bos_id(), processor.eos_id(), processor.pad_id(), processor.unk_id())
    start, end, pad, unknown = (processor.id_to_piece(token_id) if token_id >= 0 else None for token_id in ids)
    return Draft(
        document,
        ModelFacts(special_tokens=by_role(bos=start, eos=end, pad=pad, unk=unknown)),
        ("As in sentencepiece, no start or end token is added, and their strings in the text are spelled out.",),
        (*reserved[:4], *whole[:2], *reserved[-1:], *whole[-1:]),
        splits_special_tokens=True,
    )


def reference(files: Mapping[str, bytes], answers: Mapping[str, str]) -> Encoder:
    [(name, data)] = files.items()
    return _processor(name, data).encode


def _processor(name: str, data: bytes) -> SentencePieceProcessor:
    try:
        return SentencePieceProcessor(model_proto=data)
    except RuntimeError, ValueError, OSError:
        raise NotATokenizer(
            f"{named(name)} is damaged, cut short or not a SentencePiece model: sentencepiece cannot load it."
        ) from None


def _check(name: str, proto: ModelProto) -> None:
    # The settings follow the pieces, so a file cut between two pieces still loads.
    if not proto.HasField("trainer_spec") and not proto.HasField("normalizer_spec"):
        raise NotATokenizer(f"{named(name)} is cut short: it has pieces, but none of a SentencePiece model's settings.")
    if proto.trainer_spec.model_type == TrainerSpec.WORD:
        raise Refusal(
            f"{named(name)} is a SentencePiece model of the type `word`, which gives one token for a run of unknown"
            " words. A tokenizer.json cannot do that. The types `unigram`, `bpe` and `char` can be opened."
        )
    for token_id, piece in enumerate(proto.pieces):
        if not isinstance(piece.piece, str):
            raise NotATokenizer(f"{named(name)} is damaged: piece {token_id:,} is not UTF-8 text.")
    parts.check_lengths(name, (piece.piece for piece in proto.pieces))
