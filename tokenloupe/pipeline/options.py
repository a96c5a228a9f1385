"""The user's departures from what the file says about special tokens, truncation and padding."""

from dataclasses import dataclass

from tokenloupe.config.description import Description
from tokenloupe.config.steps import Json


@dataclass(frozen=True)
class Options:
    """A field left at None follows the file."""

    special_tokens: bool = True
    window: int = 0
    """Which overflow window to show; 0 is the encoding itself."""

    def truncation(self, description: Description) -> Json | None:
        return description.truncation

    def padding(self, description: Description) -> Json | None:
        return description.padding


AS_IN_FILE = Options()
