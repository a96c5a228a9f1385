"""Mending a BPE that does not load because entries were deleted which its merges still use."""

import json
from functools import partial

import jsonpatch

from tokenloupe.config.load_errors import Unloadable
from tokenloupe.config.loaded import Loaded
from tokenloupe.config.steps import Json
from tokenloupe.doctor.findings import Fix, shown
from tokenloupe.doctor.numbering import Claims, plans_for


def put_entries_back(document: Json) -> list[Fix]:
    """Only where their gaps are still there, and the file then loads. No merge is lost that way."""
    try:
        plans = plans_for(Claims(document))
    except KeyError, TypeError, ValueError, AttributeError:
        # The file has a fault of another kind too.
        return []
    fixes = []
    for plan in (plan for plan in plans if plan.entered):
        try:
            description = Loaded(json.dumps(jsonpatch.apply_patch(document, plan.patch)).encode()).description
        except Unloadable:
            continue
        fixes.append(Fix(plan.summary(partial(shown, description)), plan.patch))
    return fixes
