"""Make one slip in a healthy tokenizer, apply fixes until none is offered, and every other id is the healthy one."""

import json
import os
from random import Random

import pytest

from tests.builders import bpe, library, source
from tests.slips import SLIPS, healthy
from tokenloupe.config.source import Source
from tokenloupe.doctor.examine import examine
from tokenloupe.doctor.numbering import Claims, plans_for
from tokenloupe.editing.patching import apply_patch

SEEDS = range(20 if os.environ.get("THOROUGH") else 1)


def endings(data, chance, steps=8):
    """The file and its errors after each series of choices, and whether there was any. Findings go in random order."""
    findings = examine(Source("slipped", data)).findings
    fixable = [finding for finding in findings if finding.fix]
    if not fixable:
        yield data, [finding.message for finding in findings if finding.severity == "error"], False
        return
    assert steps, "The fixes do not come to an end."
    finding = chance.choice(fixable)
    for fix in finding.fixes:
        for ending, errors, asked in endings(apply_patch(data, fix.patch), chance, steps - 1):
            yield ending, errors, asked or bool(finding.alternatives)


def moved(healthy_ids, data, lost=()):
    id_of = library(data).token_to_id
    return {name: id_of(name) for name, old in healthy_ids.items() if id_of(name) != old and name not in lost}


each_slip = pytest.mark.parametrize(
    ("slip", "family"),
    [pytest.param(slip, family, id=f"{slip.__name__}-{family}") for slip in SLIPS for family in SLIPS[slip]],
)


@each_slip
def test_after_one_slip_the_fixes_lead_back_to_the_healthy_ids(slip, family):
    for seed in SEEDS:
        chance = Random(f"{slip.__name__} {family} {seed}")
        document = healthy(family, chance)
        before = library(json.dumps(document).encode())
        made = slip(document, chance)
        results = list(endings(json.dumps(document).encode(), chance))
        assert made.in_doubt or not any(asked for _, _, asked in results), seed
        data, errors, _ = min(results, key=lambda result: len(moved(before.get_vocab(), result[0], made.lost)))
        assert (moved(before.get_vocab(), data, made.lost), errors) == ({}, []), seed
        assert library(data).encode("").ids == before.encode("").ids, seed


@each_slip
def test_the_ids_are_settled_rightly_wherever_the_slip_falls(slip, family):
    """Many more seeds, on the one patch that every such fix starts from."""
    for seed in range(10 * len(SEEDS)):
        chance = Random(f"settled {slip.__name__} {family} {seed}")
        document = healthy(family, chance)
        ids = library(json.dumps(document).encode()).get_vocab()
        made = slip(document, chance)
        data, plans = json.dumps(document).encode(), plans_for(Claims(document), fill_gaps=True)
        assert made.in_doubt or len(plans) == 1, seed
        assert {} in [moved(ids, apply_patch(data, plan.patch), made.lost) for plan in plans], seed


def test_entries_whose_gaps_cannot_be_told_apart_are_a_choice():
    # Numbered by frequency, as RoBERTa's are, and not in the order of the merges.
    model = bpe("? bb a ab b aa ba", ["a a", "a b", "b a", "b b"], unk_token="?")
    ids = dict(model["vocab"])
    del model["vocab"]["aa"], model["vocab"]["bb"]
    [finding] = examine(source(model)).findings
    results = [moved(ids, apply_patch(source(model).data, fix.patch)) for fix in finding.fixes]
    assert results == [{"aa": 1, "bb": 5}, {}]
