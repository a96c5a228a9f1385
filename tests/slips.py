"""Healthy tokenizers of each model, and the slips that people make in them. All is drawn from a seeded `Random`."""

import string
from dataclasses import dataclass, field

from tests.builders import BYTE_LEVEL, added, bpe, pad, unigram, wordlevel, wordpiece
from tests.strategies import BYTE_TOKENS
from tokenloupe.config.vocabulary import BYTE_CHARACTERS, model_entries

METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first"}
CONTROLS = ["<pad>", "<unk>", "<s>", "</s>"]
LETTERS = list(string.ascii_letters[:8] + "Z")


def _words(chance):
    return list(dict.fromkeys("".join(chance.choices(LETTERS, k=3)) for _ in range(40)))


def _bpe(chance, alphabet, **settings):
    pairs = chance.sample([[left, right] for left in LETTERS for right in LETTERS], 30)
    return bpe([*CONTROLS, *alphabet, *map("".join, pairs)], pairs, **settings)


def _unigram(pieces, **settings):
    scored = ((piece, 0.0 if piece[0] == "<" else -1 - index / 1000) for index, piece in enumerate(pieces))
    return unigram(*scored, unk_id=1, **settings)


def _model(family, chance):
    """With its pre-tokenizer and decoder."""
    bytes_back = {"type": "Sequence", "decoders": [{"type": "ByteFallback"}, METASPACE]}
    split, pieces = {"type": "WhitespaceSplit"}, [*_words(chance), *LETTERS, "▁"]
    match family:
        case "byte-level BPE":
            return _bpe(chance, sorted(BYTE_CHARACTERS.values())), BYTE_LEVEL, BYTE_LEVEL
        case "BPE with byte fallback":
            model = _bpe(chance, [*BYTE_TOKENS, "▁", *LETTERS], unk_token="<unk>", byte_fallback=True)
            return model, METASPACE, bytes_back
        case "WordPiece":
            entries = [*LETTERS, *CONTROLS, *(f"##{letter}" for letter in LETTERS), *_words(chance)]
            return wordpiece(entries, unk_token="<unk>"), split, {"type": "WordPiece", "prefix": "##", "cleanup": False}
        case "WordLevel":
            return wordlevel([*CONTROLS, *_words(chance)], "<unk>"), split, None
        case "Unigram":
            return _unigram([*CONTROLS, *pieces]), METASPACE, METASPACE
        case "Unigram with sentinels":
            model = _unigram([*CONTROLS, *BYTE_TOKENS, *pieces, "<extra_0>", "<extra_1>"], byte_fallback=True)
            return model, METASPACE, bytes_back


FAMILIES = ("byte-level BPE", "BPE with byte fallback", "WordPiece", "WordLevel", "Unigram", "Unigram with sentinels")


def healthy(family, chance):
    """Control tokens inside the vocabulary, and two to four added tokens after it."""
    model, pre_tokenizer, decoder = _model(family, chance)
    ids = dict(model_entries(model))
    inside = [name for name in ids if name in CONTROLS or name.startswith("<extra")]
    after = [f"<tool_{number}>" for number in range(chance.randint(2, 4))]
    ids |= {name: token_id for token_id, name in enumerate(after, len(ids))}
    start, end = chance.choice([("<s>", "</s>"), after[:2]])
    return {
        "added_tokens": [added(name, id=ids[name], special=True) for name in inside + after],
        "pre_tokenizer": pre_tokenizer,
        "post_processor": {"type": "BertProcessing", "cls": [start, ids[start]], "sep": [end, ids[end]]},
        "padding": pad(0, pad_id=ids["<pad>"]) | {"strategy": "BatchLongest"},
        "decoder": decoder,
        "model": model,
    }


@dataclass
class Slip:
    lost: set = field(default_factory=set)
    """Tokens that the slip took out for good. Every other must end with its healthy id."""
    in_doubt: bool = False
    """Whether the file no longer shows what happened, so that the Doctor may ask."""


def _ordinary(document):
    return [name for name, _ in model_entries(document["model"]) if name[0] != "<" or name in BYTE_TOKENS]


def _delete(document, name):
    vocabulary = document["model"]["vocab"]
    del vocabulary[name if isinstance(vocabulary, dict) else [piece for piece, _ in vocabulary].index(name)]


def _after(document):
    return [token for token in document["added_tokens"] if token["content"].startswith("<tool")]


def delete_an_entry(document, chance):
    name = chance.choice(_ordinary(document))
    _delete(document, name)
    # A BPE's bytes and merges say what is missing.
    return Slip({name} if document["model"]["type"] != "BPE" or name == "▁" else set())


def delete_an_entry_with_its_merge(document, chance):
    merges = document["model"]["merges"]
    _delete(document, name := "".join(merges.pop(chance.randrange(len(merges)))))
    return Slip({name})


def delete_a_byte(document, chance):
    _delete(document, chance.choice([name for name in _ordinary(document) if len(name) == 1 or name in BYTE_TOKENS]))
    return Slip({"▁"} - set(_ordinary(document)))


def delete_a_fallback_byte(document, chance):
    _delete(document, chance.choice(BYTE_TOKENS))
    return Slip()


def delete_the_last_piece(document, chance):
    _delete(document, "▁")
    return Slip({"▁"}, in_doubt=True)


def delete_a_control_token_from_the_vocabulary(document, chance):
    _delete(document, chance.choice(CONTROLS))
    return Slip(in_doubt=document["model"]["type"] == "Unigram")


def delete_the_unknown_token_everywhere(document, chance):
    _delete(document, "<unk>")
    document["added_tokens"] = [token for token in document["added_tokens"] if token["content"] != "<unk>"]
    return Slip(set() if document["model"].get("unk_token") else {"<unk>"})


def delete_an_added_token(document, chance):
    after = _after(document)
    document["added_tokens"].remove(token := chance.choice(after[:-1]))
    return Slip({token["content"]}, in_doubt=token is after[-2] or document["model"]["type"] == "Unigram")


def append_entries(document, chance):
    vocabulary = document["model"]["vocab"]
    first = len(vocabulary) + chance.choice([0, len(_after(document))])
    vocabulary |= {f"new{number}": first + number for number in range(chance.randint(1, 5))}
    return Slip()


def append_an_entry_with_a_taken_id(document, chance):
    vocabulary = document["model"]["vocab"]
    vocabulary["new"] = chance.randrange(len(vocabulary))
    return Slip(in_doubt=vocabulary["new"] == len(vocabulary) - 2)


def append_a_piece(document, chance):
    document["model"]["vocab"].append(["new", chance.choice([0.0, -20.0])])
    return Slip(in_doubt=True)


def insert_a_piece_out_of_order(document, chance):
    pieces = document["model"]["vocab"]
    pieces.insert(len(pieces) - chance.randint(5, 30), ["new", -20.0])
    return Slip()


def give_an_entry_the_id_of_another(document, chance):
    vocabulary = document["model"]["vocab"]
    name = chance.choice(list(vocabulary))
    taken = {*vocabulary.values(), *(token["id"] for token in document["added_tokens"])} - {vocabulary[name]}
    vocabulary[name] = chance.choice(sorted(taken))
    return Slip()


def give_an_entry_a_taken_id_and_sort(document, chance):
    give_an_entry_the_id_of_another(document, chance)
    model, column = document["model"], chance.randrange(2)
    model["vocab"] = dict(sorted(model["vocab"].items(), key=lambda entry: entry[column]))
    return Slip(in_doubt=True)


def give_an_entry_a_far_id(document, chance):
    vocabulary = document["model"]["vocab"]
    vocabulary[chance.choice(list(vocabulary))] = chance.choice([999, 99_999])
    return Slip()


def mistype_an_added_id(document, chance):
    token = chance.choice(document["added_tokens"])
    token["id"] = chance.choice([number for number in (*range(70), 999, 99_999) if number != token["id"]])
    return Slip(in_doubt=token is document["added_tokens"][-1] or document["model"]["type"] == "Unigram")


def reorder_the_added_tokens(document, chance):
    document["added_tokens"].reverse()
    return Slip()


def move_a_control_piece(document, chance):
    pieces = document["model"]["vocab"]
    pieces.insert(chance.randrange(4, len(pieces)), pieces.pop(index := chance.randrange(4)))
    # The others stay in place if it is the last, whose id may then as well be mistyped.
    return Slip(in_doubt=index == 3)


def mistype_an_inserted_id(document, chance):
    document["post_processor"][chance.choice(["cls", "sep"])][1] += chance.randint(1, 9)
    return Slip()


def mistype_the_padding_id(document, chance):
    document["padding"]["pad_id"] += chance.randint(1, 9)
    return Slip()


_BPE, _BY_ID, _UNIGRAM = FAMILIES[:2], FAMILIES[:4], FAMILIES[4:]
SLIPS = {
    delete_an_entry: _BY_ID,
    delete_an_entry_with_its_merge: _BPE,
    delete_a_byte: _BPE,
    delete_a_fallback_byte: FAMILIES[5:],
    delete_the_last_piece: _UNIGRAM,
    delete_a_control_token_from_the_vocabulary: FAMILIES,
    delete_the_unknown_token_everywhere: _BY_ID,
    delete_an_added_token: FAMILIES,
    append_entries: _BY_ID,
    append_an_entry_with_a_taken_id: _BY_ID,
    append_a_piece: _UNIGRAM,
    insert_a_piece_out_of_order: _UNIGRAM,
    give_an_entry_the_id_of_another: _BY_ID,
    give_an_entry_a_taken_id_and_sort: _BY_ID,
    give_an_entry_a_far_id: _BY_ID,
    mistype_an_added_id: FAMILIES,
    reorder_the_added_tokens: FAMILIES,
    move_a_control_piece: _UNIGRAM,
    mistype_an_inserted_id: FAMILIES,
    mistype_the_padding_id: FAMILIES,
}
