"""Small model folders, as names and bytes."""

import json

from tests.builders import BYTE_LEVEL, added, as_bytes, bpe
from tokenloupe.config.vocabulary import BYTE_CHARACTERS

BERT_SPECIALS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
END = "<|endoftext|>"


def as_json(**fields):
    return json.dumps(fields).encode()


def lines(entries):
    return "".join(f"{entry}\n" for entry in entries).encode()


def safetensors(rows, name="transformer.wte.weight", weights=4000):
    head = as_json(**{name: {"dtype": "F16", "shape": [rows, 2], "data_offsets": [0, weights]}})
    return len(head).to_bytes(8, "little") + head + b"W" * weights


def gpt2(**settings):
    """`Hi` is 256, and 257 with the space that `add_prefix_space` puts before it."""
    model = bpe([*BYTE_CHARACTERS.values(), "Hi", "ĠHi", END], [["H", "i"], ["Ġ", "Hi"]])
    stages = {"pre_tokenizer": BYTE_LEVEL, "decoder": BYTE_LEVEL, "added_tokens": [added(END, special=True, id=258)]}
    return {
        "tokenizer.json": as_bytes(model, **stages),
        "tokenizer_config.json": as_json(**{"tokenizer_class": "GPT2Tokenizer"} | settings),
    }


def esm():
    entries = ["<cls>", "<pad>", "<eos>", "<unk>", *"LAGVSERTIDPKQNFYMHWCXBUZO.-", "<null_1>", "<mask>"]
    return {"vocab.txt": lines(entries), "tokenizer_config.json": as_json(tokenizer_class="EsmTokenizer")}


def bert(entries, **settings):
    """It names no class, like ProtBert and DNABERT."""
    return {"vocab.txt": lines([*BERT_SPECIALS, *entries]), "tokenizer_config.json": as_json(**settings)}


def written(files, folder):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder
