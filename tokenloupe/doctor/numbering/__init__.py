"""Which id each token is meant to have, by the file's own evidence, and the patch that gives it that id.

The library numbers added tokens from the vocabulary's size, so one entry more or less shifts them all. Every fix that
touches the vocabulary, or writes an id, therefore starts from a `Plan`.
"""

from collections.abc import Sequence

from tokenloupe.doctor.numbering.by_id import plans_by_id
from tokenloupe.doctor.numbering.by_position import plans_by_position
from tokenloupe.doctor.numbering.claims import Claims
from tokenloupe.doctor.numbering.plan import Plan

__all__ = ["Claims", "Plan", "plans_for"]


def plans_for(claims: Claims, new: Sequence[str] = (), fill_gaps: bool = False) -> list[Plan]:
    """One plan, or two where the file does not say which is right. Each puts `new` into the model's vocabulary."""
    new = [spelling for spelling in dict.fromkeys(new) if spelling not in claims.vocabulary]
    plans = plans_by_position(claims, new) if claims.by_position else plans_by_id(claims, new, fill_gaps)
    return plans[:1] if plans[0].patch == plans[-1].patch else plans
