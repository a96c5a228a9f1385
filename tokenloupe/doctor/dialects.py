"""How a patch is spelled in each format of tokenizer.json. Rules see every file as format 1.0."""

from collections.abc import Callable

from tokenloupe.config.steps import Json, Step
from tokenloupe.config.vocabulary import pointer_to

IdOf = Callable[[str], int | None]


class Format1:
    """What `tokenizers` 0.x saves."""

    saved_by_version_1 = False

    def regex(self, pattern: str) -> Json:
        return {"Regex": pattern}

    def prepend_scheme(self, metaspace: Step) -> str:
        return f"{metaspace.pointer}/prepend_scheme"

    def sequence_name(self, item_pointer: str) -> str:
        return f"{item_pointer}/Sequence/id"

    def template_id(self, template: Step, name: str, index: int) -> str:
        """Where a template writes the id of one of its tokens."""
        return template.pointer + pointer_to("special_tokens", name, "ids", index)

    def template(self, start: str, end: str, id_of: IdOf) -> Json:
        """A post-processor that puts these two tokens around a text."""
        tokens = {name: {"id": name, "ids": [id_of(name)], "tokens": [name]} for name in (start, end)}
        return self._around(start, end, id_of) | {"special_tokens": tokens}

    def _around(self, start: str, end: str, id_of: IdOf) -> Json:
        single = [self._token(start, 0, id_of), self._text("A", 0), self._token(end, 0, id_of)]
        pair = [*single, self._text("B", 1), self._token(end, 1, id_of)]
        return {"type": "TemplateProcessing", "single": single, "pair": pair}

    def _text(self, name: str, type_id: int) -> Json:
        return {"Sequence": {"id": name, "type_id": type_id}}

    def _token(self, name: str, type_id: int, id_of: IdOf) -> Json:
        return {"SpecialToken": {"id": name, "type_id": type_id}}


class Format2(Format1):
    """What `tokenizers` 1.x saves. Its templates hold ids only."""

    saved_by_version_1 = True

    def regex(self, pattern: str) -> Json:
        return {"Regex": {"pattern": pattern, "syntax": "oniguruma"}}

    def prepend_scheme(self, metaspace: Step) -> str:
        return f"{metaspace.pointer}/prepend"

    def sequence_name(self, item_pointer: str) -> str:
        return f"{item_pointer}/seq"

    def template_id(self, template: Step, name: str, index: int) -> str:
        return template.pointer

    def template(self, start: str, end: str, id_of: IdOf) -> Json:
        return self._around(start, end, id_of)

    def _text(self, name: str, type_id: int) -> Json:
        return {"seq": name, "type_id": type_id}

    def _token(self, name: str, type_id: int, id_of: IdOf) -> Json:
        return {"ids": [id_of(name)], "type_id": type_id}
