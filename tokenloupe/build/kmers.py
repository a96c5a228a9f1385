"""A vocabulary of every run of k letters. Other characters, and what is left over, get a token each."""

from collections import Counter
from itertools import product

from tokenloupe import limits
from tokenloupe.errors import Refusal
from tokenloupe.text import counted

_BASES_SHARE = 0.9
_LEAST_SHARE = 0.005


def kmers_for(characters: Counter[str], k: int | None) -> tuple[int, list[str], list[str]]:
    """k, the alphabets whose letters are joined, and the k-mers. Lower case, which often masks repeats, stays apart."""
    letters: Counter[str] = Counter()
    for character, times in characters.items():
        if character.isascii() and character.isalpha():
            letters[character.upper()] += times
    if not letters:
        raise Refusal("A k-mer vocabulary is made of the letters A to Z, and the data has none.")
    if are_bases := sum(letters[base] for base in "ACGTUN") >= _BASES_SHARE * letters.total():
        core = "ACG" + max("TU", key=letters.__getitem__)
    else:
        core = "".join(sorted(letter for letter, times in letters.items() if times >= _LEAST_SHARE * letters.total()))
    k = k or (6 if are_bases else 3)
    shares = {cased: sum(map(characters.__getitem__, cased)) / letters.total() for cased in (core, core.lower())}
    alphabets = [cased for cased, share in shares.items() if share >= _LEAST_SHARE]
    if (size := len(alphabets) * len(core) ** k) > limits.BUILD_ENTRIES:
        cases = ", in upper and lower case," * (len(alphabets) > 1)
        raise Refusal(
            f"{counted(len(core), 'letter')}{cases} make {size:,} {k}-mers, and the limit is"
            f" {limits.BUILD_ENTRIES:,} entries. Choose a smaller k."
        )
    return k, alphabets, ["".join(run) for cased in alphabets for run in product(cased, repeat=k)]
