"""The shapes that JSON values must have. Each finds every place where a value departs from it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, Protocol

import msgspec

from tokenloupe.config.slips import Repair, Slip, described, field_at, setting, slip_at
from tokenloupe.config.steps import Json
from tokenloupe.config.vocabulary import pointer_to

_LONGEST_NAME = 60
_COMPARED_KEYS = 50


class Shape(Protocol):
    def slips(self, value: Any, pointer: str) -> Iterator[Slip]: ...


def fits(shape: Shape, value: Any) -> bool:
    return next(shape.slips(value, ""), None) is None


def nearest(written: str, names: Iterable[str], likeness: float = 0.7) -> str | None:
    """The name that this is a misspelling of, if any."""
    by_lower = {name.lower(): name for name in names}
    found = get_close_matches(written[:_LONGEST_NAME].lower(), by_lower, 1, likeness)
    return by_lower[found[0]] if found else None


def misspelled(pointer: str, written: str, meant: str) -> Slip:
    old, new = pointer + pointer_to(written), pointer + pointer_to(meant)
    repair = Repair(f"Rename {field_at(old)} to `{meant}`.", [{"op": "move", "from": old, "path": new}])
    return slip_at(old, f"should be spelled `{meant}`", repair)


def _wrong(shape: Shape, expected: str, value: Any, pointer: str, *guesses: Any) -> Slip:
    meant = [guess for guess in (*guesses, *_readings(value)) if guess is not None and fits(shape, guess)]
    return slip_at(
        pointer, f"is {described(value)}, but must be {expected}", setting(pointer, *meant[:1]) if meant else None
    )


def _readings(value: Any) -> Iterator[Any]:
    """What a value of the wrong type may stand for: "100" and 100.0 for 100, "True" and 1 for true."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            if isinstance(number := msgspec.json.decode(value.lower()), int | float):
                yield number
    elif type(value) is float and value.is_integer():
        yield int(value)
    elif type(value) is int and value in (0, 1):
        yield bool(value)


@dataclass(frozen=True)
class Value:
    expected: str
    accepts: Callable[[Any], bool]

    def slips(self, value: Any, pointer: str) -> Iterator[Slip]:
        if not self.accepts(value):
            yield _wrong(self, self.expected, value, pointer)


@dataclass(frozen=True)
class Nullable:
    shape: Shape

    def slips(self, value: Any, pointer: str) -> Iterator[Slip]:
        if value is not None:
            yield from self.shape.slips(value, pointer)


@dataclass(frozen=True)
class ListOf:
    shape: Shape

    def slips(self, value: Any, pointer: str) -> Iterator[Slip]:
        if not isinstance(value, list):
            yield _wrong(self, "a list", value, pointer)
            return
        for index, item in enumerate(value):
            yield from self.shape.slips(item, f"{pointer}/{index}")


@dataclass(frozen=True)
class MapOf:
    shape: Shape

    def slips(self, value: Any, pointer: str) -> Iterator[Slip]:
        if not isinstance(value, dict):
            yield _wrong(self, "an object", value, pointer)
            return
        for key, member in value.items():
            yield from self.shape.slips(member, pointer + pointer_to(key))


@dataclass(frozen=True)
class Pair:
    expected: str
    first: Shape
    second: Shape

    def slips(self, value: Any, pointer: str) -> Iterator[Slip]:
        if not isinstance(value, list) or len(value) != 2:
            yield _wrong(self, self.expected, value, pointer)
            return
        yield from self.first.slips(value[0], f"{pointer}/0")
        yield from self.second.slips(value[1], f"{pointer}/1")


@dataclass(frozen=True)
class Choice:
    """One of some words, or an object with one of some keys."""

    words: tuple[str, ...] = ()
    keys: dict[str, Shape] = field(default_factory=dict)

    def slips(self, value: Any, pointer: str) -> Iterator[Slip]:
        if isinstance(value, dict) and len(value) == 1:
            [(key, inner)] = value.items()
            if key in self.keys:
                yield from self.keys[key].slips(inner, pointer + pointer_to(key))
                return
            if meant := nearest(key, self.keys):
                yield misspelled(pointer, key, meant)
                return
        if value not in self.words:
            forms = [*(f"`{word}`" for word in self.words), *(f'`{{"{key}": …}}`' for key in self.keys)]
            guess = nearest(value, self.words) if isinstance(value, str) else None
            yield _wrong(self, " or ".join(forms), value, pointer, guess)


@dataclass(frozen=True)
class Record:
    """An object. The library passes over keys that it does not know."""

    required: dict[str, Shape] = field(default_factory=dict)
    optional: dict[str, Shape] = field(default_factory=dict)
    usual: Json = field(default_factory=dict)
    """For a repair, where the file gives no better hint."""

    @property
    def fields(self) -> dict[str, Shape]:
        return self.required | self.optional

    def misspellings(self, value: Json) -> dict[str, str]:
        """For each absent field, the unknown key that stands for it."""
        absent = [key for key in self.fields if key not in value]
        strays = [key for key in value if key not in self.fields and key != "type"] if absent else []
        return {meant: key for key in strays[:_COMPARED_KEYS] if (meant := nearest(key, absent))}

    def slips(self, value: Any, pointer: str) -> Iterator[Slip]:
        if not isinstance(value, dict):
            yield _wrong(self, "an object", value, pointer)
            return
        for key, shape in self.fields.items():
            here = pointer + pointer_to(key)
            usual = setting(here, self.usual[key]) if key in self.usual else None
            if key in value:
                for slip in shape.slips(value[key], here):
                    # No usual value replaces a list or an object, which would lose what it holds.
                    replaceable = slip.pointer == here and not (value[key] and isinstance(value[key], list | dict))
                    yield Slip(slip.pointer, slip.message, slip.repair or (usual if replaceable else None))
            elif key in self.required:
                written = self.misspellings(value).get(key)
                yield misspelled(pointer, written, key) if written else slip_at(pointer, f"lacks `{key}`", usual)
