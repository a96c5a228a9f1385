"""Adding tokens that are matched whole, before the model sees the text."""

from collections.abc import Iterator

from tokenloupe import limits
from tokenloupe.build.draft import Draft
from tokenloupe.build.edits import AddTokens
from tokenloupe.config.vocabulary import added_token_ids
from tokenloupe.errors import Refusal
from tokenloupe.inputs.records import has_surrogate
from tokenloupe.text import counted, quoted

_NAMED = 4


def check_tokens(tokens: tuple[str, ...]) -> None:
    if not tokens or not all(tokens):
        raise Refusal("A token needs at least one character.")
    if len(tokens) > limits.BUILD_ENTRIES:
        raise Refusal(f"That is {len(tokens):,} tokens, and the limit for one edit is {limits.BUILD_ENTRIES:,}.")
    for token in tokens:
        if has_surrogate(token):
            raise Refusal("A token holds bytes that are not UTF-8, which a tokenizer.json cannot spell.")
        if len(token) > limits.PIECE_CHARACTERS:
            raise Refusal(limits.piece_too_long("This edit", len(token)))


def add_tokens(draft: Draft, edit: AddTokens) -> Iterator[str]:
    check_tokens(edit.tokens)
    tokens, before = list(dict.fromkeys(edit.tokens)), draft.ids()
    present = {token["content"]: token for token in draft.added}
    flags = {flag: getattr(edit, flag) for flag in ("single_word", "lstrip", "rstrip")}
    entries = {
        token: {"id": 0, "content": token, **flags, "normalized": normalized, "special": edit.special}
        for token, normalized in zip(tokens, _normalized_flags(draft, edit, tokens), strict=True)
    }
    # Naming a control token again must not make it ordinary text.
    kept = {token: present[token] for token in tokens if token in present and present[token]["special"] > edit.special}
    new = [token for token in tokens if token not in before]
    size = len(draft.model["vocab"])
    if new and isinstance(draft.model["vocab"], dict) and max(draft.model["vocab"].values(), default=-1) >= size:
        # After a gap in the ids, the library's own numbering would reuse one.
        draft.add_entries(new)
    draft.document["added_tokens"] = list(
        ({token["content"]: token for token in draft.added} | entries | kept).values()
    )
    ids = added_token_ids(draft.document)
    draft.document["added_tokens"] = [
        token | {"id": ids[token["content"]]} if token["content"] in entries else token for token in draft.added
    ]
    known = [token for token in tokens if token in before]
    for token in known[:_NAMED]:
        was = "is an added token already" if token in present else "is in the vocabulary already"
        yield f"{quoted(token)} {was}, and keeps its id, {before[token]}."
    if rest := known[_NAMED:]:
        yield f"The same goes for {counted(len(rest), 'other')}."


def ensure_special(draft: Draft, tokens: tuple[str, ...]) -> Iterator[str]:
    """For a setting that names tokens."""
    known = draft.ids()
    if missing := tuple(dict.fromkeys(token for token in tokens if token not in known)):
        yield from add_tokens(draft, AddTokens(missing, special=True))
        yield from (f"{quoted(token)} was not in the vocabulary, and is added as a special token." for token in missing)


def _normalized_flags(draft: Draft, edit: AddTokens, tokens: list[str]) -> list[bool]:
    if edit.normalized is False or (edit.normalized is None and edit.special):
        return [False] * len(tokens)
    forms = draft.normalized(tokens)
    if edit.normalized:
        if "" in forms:
            raise Refusal(f"The normalizer deletes {quoted(tokens[forms.index('')])}, so it can only match as typed.")
        return [True] * len(tokens)
    others = [token["content"] for token in draft.added if token["normalized"]]
    owners = dict(zip(draft.normalized(others), others, strict=True))
    in_context = draft.normalized([f"a{token}a" for token in tokens])
    # Tokens that match as typed go first, and would cut into a longer one that waits for the normalizer.
    earlier = [token["content"] for token in draft.added if not token["normalized"] and token["content"] not in tokens]
    return [
        bool(form.strip())
        and form in context
        and not any(other in token for other in earlier)
        and owners.setdefault(form, token) == token
        for token, form, context in zip(tokens, forms, in_context, strict=True)
    ]
