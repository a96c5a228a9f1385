"""Every way of making one slip in one field of a tokenizer's JSON."""

import json
from copy import copy
from typing import Any, NamedTuple

from tokenloupe.config.load_errors import NotATokenizer, Unloadable
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.vocabulary import pointer_to

WRONG_VALUES = (None, True, 7, -1, 1.5, "zz", [], ["zz"], {}, {"zz": 1})


class Mutation(NamedTuple):
    path: tuple
    how: str
    value: Any = None

    def applied(self, document):
        """A changed copy."""
        root = parent = copy(document)
        *steps, key = self.path
        for step in steps:
            parent[step] = copy(parent[step])
            parent = parent[step]
        if self.how == "set":
            parent[key] = self.value
        elif self.how == "rename":
            parent[self.value] = parent.pop(key)
        else:
            del parent[key]
        return root

    def is_named_by(self, pointer, message):
        """A pointer to the field, or into its wrong value, or else to its object with the key in the message."""
        *parent, key = self.path
        if self.how == "rename":
            return pointer == pointer_to(*parent, self.value) and f"`{key}`" in message
        if (pointer + "/").startswith(pointer_to(*self.path) + "/"):
            return True
        if parent[:2] == ["model", "merges"] and parent[2:]:
            return pointer == pointer_to(*parent)
        return pointer == pointer_to(*parent) and (f"`{key}`" in message or f'"{key}"' in message)


def mutations(value, path=()):
    """Of long lists and of vocabularies, only the first items."""
    is_data = path[-1:] in (("vocab",), ("special_tokens",))
    keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys[:2] if is_data or path[-1:] in (("merges",), ("added_tokens",)) else keys:
        inner, here = value[key], (*path, key)
        quoted = [json.dumps(inner)] if isinstance(inner, int | float) else []
        misspelled = [inner[:-1]] if key == "type" else []
        wrong = [other for other in WRONG_VALUES if type(other) is not type(inner) or other == -1]
        yield from (Mutation(here, "set", other) for other in (*quoted, *misspelled, *wrong))
        if isinstance(key, str) and not is_data:
            yield Mutation(here, "remove")
            yield Mutation(here, "rename", key[:2] + "_" + key[2:])
        yield from mutations(inner, here)


def complaint(document):
    """The pointer and message of why it does not load or is misread, or None."""
    try:
        misreadings = Loaded(json.dumps(document).encode()).description.misreadings
    except Unloadable as problem:
        return problem.pointer, str(problem)
    except NotATokenizer as problem:
        return "", str(problem)
    return (misreadings[0].pointer, misreadings[0].message) if misreadings else None
