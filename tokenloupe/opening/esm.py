"""ESM's tokenizer, which transformers has only in Python, rebuilt with the `tokenizers` library."""

from typing import Any

from tokenizers import AddedToken, Regex, Tokenizer, models, pre_tokenizers, processors


def rebuild_esm(original: Any) -> Tokenizer:
    """It cuts every entry out of the text, and splits what is left at whitespace."""
    vocabulary = original.get_vocab()
    tokenizer = Tokenizer(models.WordLevel(vocabulary, original.unk_token))
    # Python counts four control characters as whitespace, which Unicode does not.
    separators = pre_tokenizers.Split(Regex(r"[\x1c-\x1f]"), "removed")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), separators])
    special = set(original.all_special_tokens)
    tokenizer.add_tokens([AddedToken(entry, normalized=False, special=entry in special) for entry in vocabulary])
    end = ["end"] if original.eos_token else []
    ends = {"start": original.cls_token, "end": original.eos_token}
    tokenizer.post_processor = processors.TemplateProcessing(
        single=["start", "$A", *end],
        pair=["start", "$A", *end, "$B", *end],
        special_tokens=[
            {"id": role, "ids": [vocabulary[token]], "tokens": [token]} for role, token in ends.items() if token
        ],
    )
    return tokenizer
