import pytest

from tests.builders import library
from tokenloupe.config.find import bundled


@pytest.mark.parametrize("name", bundled())
def test_every_token_has_a_meaning(name):
    source = bundled()[name]
    assert set(source.about.meanings) == set(library(source.data).get_vocab())
    assert source.about.purpose and source.about.origin and len(source.about.examples) > 1
