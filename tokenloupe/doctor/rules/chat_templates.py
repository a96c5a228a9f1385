"""Whether a model's chat templates render conversations as their authors would expect."""

import re
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from tokenloupe.analysis.model_settings import GENERATION_CONFIG, ids_in
from tokenloupe.chat.control import doubled_tokens
from tokenloupe.chat.encode import as_in_chat
from tokenloupe.chat.samples import ANSWER, ARGUMENT, CALL, QUESTION, SECOND_ANSWER, SECOND_QUESTION
from tokenloupe.chat.tags import TAG, shared_length
from tokenloupe.config.model_files import MODEL_CONFIG
from tokenloupe.doctor.chat_trials import SAMPLES, Trial, trials_of
from tokenloupe.doctor.examined import Examined
from tokenloupe.doctor.findings import Finding, Severity, examples, rule
from tokenloupe.inputs.conversations import Conversation
from tokenloupe.pipeline.encode import trace_text
from tokenloupe.pipeline.options import AS_IN_FILE
from tokenloupe.pipeline.trace import TROUBLE, Trace
from tokenloupe.text import quoted

_ASKED, _ANSWERED, _CONTINUED, _INSTRUCTED, _CALLED = SAMPLES
_REASONING = re.compile("think|thought|reason|analysis", re.IGNORECASE)
_QUOTED_CHARACTERS = 80

_trials: WeakKeyDictionary[Examined, list[Trial]] = WeakKeyDictionary()


def _trials_of(examined: Examined) -> list[Trial]:
    if examined not in _trials:
        _trials[examined] = trials_of(examined.folder)
    return _trials[examined]


def _answering(examined: Examined) -> Iterator[tuple[Trial, str]]:
    """The templates that render a question and then its answer, each with that text."""
    for trial in _trials_of(examined):
        text = trial.texts.get(_ANSWERED, "")
        if ANSWER["content"] in text.partition(QUESTION["content"])[2]:
            yield trial, text


def _between(text: str, first: dict, second: dict) -> str:
    return text.partition(first["content"])[2].partition(second["content"])[0]


def _trace(examined: Examined, text: str) -> Trace:
    return trace_text(examined.loaded, text, as_in_chat(AS_IN_FILE))


@rule("The chat template renders ordinary conversations", of_folder=True)
def chat_template_fails(examined: Examined) -> Iterator[Finding]:
    """Each template is given a question, answers, a system message and, if it knows of tools, a tool call. It is an
    error if it has a mistake, loops, or fails on a plain question, and a warning if it fails on one of the others. A
    template may refuse a role on purpose, with `raise_exception`."""
    for trial in _trials_of(examined):
        which = "" if trial.name == "default" else f" It is the one named {quoted(trial.name)}."
        if trial.fatal:
            yield trial.finding("error", f"{trial.fatal}{which}")
            continue
        failures = [one for one in trial.failures.items() if one[0] != _CALLED or trial.knows_tools]
        if found := next((one for one in failures if one[1].kind == "error" or not trial.texts), None):
            sample, failure = found
            severity: Severity = "advice" if failure.kind == "raised" else "error" if sample == _ASKED else "warning"
            yield trial.finding(severity, f"{failure} It was given {sample}.{which}")
        elif trial.form.variables:
            message = f"{trial.title} fails unless the caller sets its variables, {examples(trial.form.variables)}."
            yield trial.finding("warning", message)
        elif trial.form.tools and trial.name == "default":
            yield trial.finding("warning", f"{trial.title} takes no conversation without `tools`.")


@rule("Every role's content reaches the model", of_folder=True)
def chat_content_dropped(examined: Examined) -> Iterator[Finding]:
    """A template that has no branch for a role leaves its messages out without a word. It is an error for the user's
    question. It is advice for tool calls, which some templates expect in an answer's content, and for a tool's result
    in a template that knows of no tools."""
    for trial in _trials_of(examined):
        dropped: dict[str, tuple[Severity, str]] = {}
        for sample, text in trial.texts.items():
            for message in SAMPLES[sample][0]:
                if (message["content"] or ARGUMENT) in text:
                    continue
                role = message["role"]
                if message is CALL:
                    if trial.knows_tools:
                        dropped["an answer's `tool_calls`"] = "advice", text
                elif sample == _CONTINUED and message in (QUESTION, ANSWER):
                    if message["content"] in trial.texts.get(_ANSWERED, ""):
                        dropped["the earlier turns of a conversation"] = "warning", text
                else:
                    what = f"the content of {'an' if role == 'assistant' else 'a'} `{role}` message"
                    is_foreign = sample == _CALLED and not trial.knows_tools
                    dropped.setdefault(
                        what, ("error" if sample == _ASKED else "advice" if is_foreign else "warning", text)
                    )
        for what, (severity, text) in dropped.items():
            yield trial.finding(severity, f"{trial.title} leaves out {what}.", text or None)


@rule("The generation prompt is what starts an assistant's turn", of_folder=True)
def generation_prompt_differs(examined: Examined) -> Iterator[Finding]:
    """A model is trained on whole turns, and prompted with the start of one. If the two differ, or
    `add_generation_prompt` adds nothing, it is prompted with a text that it never saw. A prompt may open or close a
    block of reasoning, and may leave the rest of a header to the model."""
    for trial, text in _answering(examined):
        asked, turns = trial.texts.get(_ASKED, ""), trial.turns
        if QUESTION["content"] not in asked:
            continue
        prompt, header = turns.after_question, _between(text, QUESTION, ANSWER)
        shared = shared_length(prompt, header)
        extra, missing = prompt[shared:], header[shared:]
        if _is_in_reasoning(prompt, shared) or _is_in_reasoning(header, shared):
            continue
        # The prompt may go on into reasoning, or put instructions before the same header.
        if (not missing and _REASONING.search(extra)) or (TAG.search(missing) and extra.endswith(missing)):
            continue
        says = (
            f"After a question, {trial.title[0].lower()}{trial.title[1:]} prompts with {_ending(prompt)}, but writes"
            f" {_ending(header)} before an answer."
        )
        if not (turns.prompt or turns.unasked_prompt) and missing.strip():
            message = f"{trial.title} ignores `add_generation_prompt`, so no prompt ends with {_ending(missing)}."
            # One that has generation blocks may be meant for training only.
            yield trial.finding("advice" if trial.renderer.trained_from == "template" else "warning", message, asked)
        elif extra:
            begins_the_answer = extra.strip() and not missing and not TAG.search(extra)
            yield trial.finding("advice" if begins_the_answer else "warning", says, asked)
        elif missing.isspace() and "\n" in missing:
            yield trial.finding("advice", says, asked)


def _is_in_reasoning(text: str, position: int) -> bool:
    """Whether a tag of reasoning comes before that position, or is the next thing after it."""
    reach = len(text) - len(text[position:].lstrip())
    return any(tag.start() <= reach and _REASONING.search(tag[0]) for tag in TAG.finditer(text))


def _ending(text: str) -> str:
    return quoted("…" + text[1 - _QUOTED_CHARACTERS :] if len(text) > _QUOTED_CHARACTERS else text, _QUOTED_CHARACTERS)


def _markers(trial: Trial, text: str) -> list[str]:
    """The tags that start the text or stand between its turns. Those of reasoning are often meant to be spelled."""
    after_answer = _between(trial.texts.get(_CONTINUED, ""), ANSWER, SECOND_QUESTION)
    start = TAG.match(text)
    seams = [start[0] if start else "", _between(text, QUESTION, ANSWER), trial.turns.closing, after_answer]
    return [tag for tag in dict.fromkeys(TAG.findall("\n".join(seams))) if not _REASONING.search(tag)]


def _spelled_out(examined: Examined, trial: Trial, text: str) -> tuple[list[str], bool]:
    """The markers that are not one token where they stand, and whether a part of one is unknown or lost."""
    trace = _trace(examined, text + trial.texts.get(_CONTINUED, ""))
    tokens = trace.tokens
    spelled, damaged = [], False
    for marker in _markers(trial, text):
        for match in re.finditer(re.escape(marker), trace.text):
            start, end = match.span()
            is_damaged = any(fate in TROUBLE for fate in trace.fates[start:end].tolist())
            if is_damaged or not ((tokens.starts <= start) & (tokens.ends >= end)).any():
                spelled.append(marker)
                damaged |= is_damaged
                break
    return spelled, damaged


def _nothing_ends_a_turn(trial: Trial, spelled: list[str]) -> bool:
    closers = TAG.findall(trial.turns.closing)
    return bool(closers) and set(closers) <= set(spelled)


@rule("The chat template's turn markers are single tokens", of_folder=True)
def chat_marker_not_a_token(examined: Examined) -> Iterator[Finding]:
    """A template from another model writes markers that this vocabulary spells out in pieces. It is an error if no
    token is left to end a turn, or if a marker has unknown characters, and a warning if other markers of its kind are
    tokens. Some models, such as those that use `[INST]`, were trained on spelled markers."""
    for trial, text in _answering(examined):
        spelled, damaged = _spelled_out(examined, trial, text)
        if not spelled:
            continue
        whole = [marker for marker in _markers(trial, text) if marker not in spelled]
        are = "are not single tokens" if spelled[1:] else "is not a single token"
        message = f"{trial.title} writes {examples(spelled)}, which {are}."
        severity: Severity = "advice"
        if damaged:
            severity, message = "error", f"{message} Some of those characters are unknown to the vocabulary."
        elif _nothing_ends_a_turn(trial, spelled):
            severity, message = "error", f"{message} So no token ends a turn, and generation has none to stop at."
        elif {marker[:2] for marker in spelled} & {marker[:2] for marker in whole}:
            severity = "warning"
        yield trial.finding(severity, message, text)


@rule("An assistant's turn ends with an end token", of_folder=True)
def turn_lacks_end_token(examined: Examined) -> Iterator[Finding]:
    """A model learns to stop from what follows its answers. Where no config lists the ids to stop at, that must be the
    tokenizer's `eos_token`. The token that opens the next turn counts too, since some models stop there."""
    folder, end = examined.folder, examined.folder.facts.special_tokens.get("eos_token")
    listed = ids_in(
        folder.settings[GENERATION_CONFIG if GENERATION_CONFIG in folder.files else MODEL_CONFIG].get("eos_token_id")
    )
    for trial, text in _answering(examined):
        if _nothing_ends_a_turn(trial, _spelled_out(examined, trial, text)[0]):
            continue
        closing = trial.turns.closing
        has_token = any(token in examined.description.added_by_id for token in examined.ids(closing) or ())
        # `generation-never-stops` speaks for a token that a config does not list.
        if listed and has_token:
            continue
        following = (
            closing if has_token else closing + _between(trial.texts.get(_CONTINUED, ""), ANSWER, SECOND_QUESTION)
        )
        if set(examined.ids(following) or ()) & {*listed, end and examined.id_of(end)}:
            continue
        written = f"only {_ending(closing)}" if closing else "nothing"
        missing = f"not the end token {quoted(end)}" if end else "the tokenizer has no end token"
        message = f"{trial.title} writes {written} after an answer, and {missing}."
        if has_token:
            message += " Generation runs on unless the caller stops it at that."
        # A lone model file may name further tokens to stop at, which are not read.
        yield trial.finding("advice" if has_token and not folder.source.has_two_readings else "warning", message, text)


@rule("A rendered conversation has its start and end tokens once", of_folder=True)
def chat_token_doubled(examined: Examined) -> Iterator[Finding]:
    """Many templates write the start token, and many tokenizers add it to every text. `apply_chat_template` then gives
    one, but rendering to text and tokenizing that gives two. It is a warning if the template alone writes two."""
    for trial, text in _answering(examined):
        alone = _trace(examined, text)
        if flags := doubled_tokens(examined.description, alone):
            token = quoted(text[slice(*flags[0].span or (0, 0))].strip())
            yield trial.finding("warning", f"{trial.title} writes {token} twice in a row.", text)
        elif flags := doubled_tokens(examined.description, examined.trace(text)):
            token = quoted(text[slice(*flags[0].span or (0, 0))].strip())
            message = (
                f"{trial.title} writes {token} and the tokenizer adds it too, so rendering a conversation to text and"
                " tokenizing that gives it twice. Pass `add_special_tokens=False`, or let `apply_chat_template`"
                " tokenize."
            )
            yield trial.finding("advice", message, text)


@rule("The chat template marks the answers for training", of_folder=True)
def assistant_mask_wrong(examined: Examined) -> Iterator[Finding]:
    """The mask for training on answers only comes from `{% generation %}` blocks. Most templates have none, which
    matters only for such training. It is a warning if the blocks miss an answer or its end token, or hold a
    question."""
    for trial, text in _answering(examined):
        if trial.renderer.trained_from == "inferred":
            message = (
                f"{trial.title} has no `{{% generation %}}` block, so `return_assistant_tokens_mask` gives all zeros,"
                " and training on the answers alone has nothing to learn from."
            )
            yield trial.finding("advice", message, text)
            continue
        messages = SAMPLES[_CONTINUED if _CONTINUED in trial.texts else _ANSWERED][0]
        text, spans = trial.renderer.text_and_trained(trial.form.of(Conversation(messages)))
        trained = "".join(text[start:end] for start, end in spans)
        closer = next(iter(TAG.findall(trial.turns.closing)), "")
        answers = [message["content"] for message in messages if message in (ANSWER, SECOND_ANSWER)]
        if answers[-1] in text and answers[-1] not in trained:
            problem = "leave out the answer, so it is not trained on"
        elif QUESTION["content"] in trained:
            problem = "hold the user's question, so that is trained on too"
        elif closer not in trained.rpartition(answers[-1])[2]:
            problem = f"leave out {quoted(closer)}, so the model does not learn to end its turn"
        else:
            continue
        yield trial.finding("warning", f"{trial.title} has generation blocks that {problem}.", text)
