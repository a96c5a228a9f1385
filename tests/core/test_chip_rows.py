import re
from itertools import pairwise

import pytest

from tests.builders import bpe, source
from tokenloupe.config.loaded import Loaded
from tokenloupe.render.panels.decisions import decisions
from tokenloupe.render.panels.from_ids import from_ids
from tokenloupe.replay.checked import explain_piece

# The ids of a, i and q are eight apart, so each would have the same hue.
LETTERS = source(bpe(list("abcdefghijklmnopq")))


def replay():
    loaded = Loaded(LETTERS.data)
    return decisions(loaded.description, explain_piece(loaded, "aiiq"), None)


@pytest.mark.parametrize("draw", [replay, lambda: from_ids(LETTERS, "0 8 8 16")])
def test_neighbours_in_a_row_of_chips_share_a_hue_only_if_they_share_an_id(draw):
    hues = re.findall(r"\bhue(\d)", draw())[:4]
    assert [one == other for one, other in pairwise(hues)] == [False, True, False]
