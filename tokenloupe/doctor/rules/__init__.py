"""Every rule, by name, in the order in which they are checked."""

from tokenloupe.doctor.findings import Rule
from tokenloupe.doctor.rules import (
    added_tokens,
    chat_templates,
    conventions,
    failures,
    folder_model,
    folder_readers,
    folder_tokens,
    folder_vocabularies,
    ids,
    loading,
    reachability,
    round_trip,
    settings,
    templates,
    unseen_text,
)

RULES = {
    rule.name: rule
    for family in (
        loading,
        failures,
        unseen_text,
        ids,
        conventions,
        reachability,
        added_tokens,
        templates,
        round_trip,
        settings,
        folder_readers,
        folder_tokens,
        folder_vocabularies,
        folder_model,
        chat_templates,
    )
    for rule in vars(family).values()
    if isinstance(rule, Rule)
}
