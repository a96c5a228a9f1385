import pytest

from tokenloupe.analysis.better_fit import kind_of_text


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Hello, how are you today?", "prose"),
        ("Привіт, світе", "other scripts"),
        ("ACgtacgtacgtR", None),
        ("MKTAYIAKQR", None),
        ("mktayiakqrqisfvkshfsrqleerlglievq", None),
        ("12 + 7 = 19", None),
    ],
)
def test_words_are_told_from_sequences(text, kind):
    assert kind_of_text(text) == kind
