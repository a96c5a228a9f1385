"""A seeded walk over what a visitor can do. After each step the ids on screen are the library's for what was set."""

import random
from dataclasses import dataclass, field

import pytest
from playwright.sync_api import expect

from tests.browser.driving import (
    editor,
    expect_chosen,
    go_to,
    open_file,
    paste,
    pick,
    press,
    reload,
    settled,
    shown_ids,
    spans,
    upload,
)
from tests.builders import as_bytes, bpe, library
from tests.conftest import thorough
from tests.serving import Restartable
from tokenloupe.config.find import bundled

STEPS = {"upper": ("Upper-case", str.upper), "u-to-t": ("U to T", lambda text: text.translate({85: "T", 117: "t"}))}
OTHER_PAGES = ("Compare", "Explain", "Learn", "Vocabulary", "Doctor", "Diff", "Corpus", "Build")


@dataclass
class Input:
    records: list[str]
    record: int = 0
    steps: list[str] = field(default_factory=list)


class Walk:
    """Each `do_` method acts on the page, and notes what a visitor would then expect."""

    def __init__(self, page, server, chance):
        self.page, self.server, self.chance = page, server, chance
        self.files = {name: bundled()[name].data for name in ("protein", "nucleotide", "grascii")}
        self.name = "protein"
        self.options = {}
        self.text = self.shown = Input(["MK-TAY"])
        self.file = None

    def sequence(self):
        return "".join(self.chance.choices("ACGTKUacgu-", k=self.chance.randint(3, 14)))

    def own(self):
        return self.options.setdefault(self.name, {})

    def check(self):
        tokenizer, options = library(self.files[self.name]), self.own()
        if "truncation" in options:
            tokenizer.enable_truncation(options["truncation"])
        if options.get("pad") is False:
            tokenizer.no_padding()
        elif "pad" in options:
            tokenizer.enable_padding(**tokenizer.padding | {"length": options["pad"]})
        text = written = self.shown.records[self.shown.record]
        for step in self.shown.steps:
            text = STEPS[step][1](text)
        second = options.get("second")
        expected = tokenizer.encode(text, second, add_special_tokens=options.get("special", True))
        expect_chosen(self.page, self.name)
        expect(editor(self.page)).to_have_value(written)
        assert shown_ids(self.page) == expected.ids
        tokenizer.no_truncation()
        tokenizer.no_padding()
        own_ids = tokenizer.encode(text, second, add_special_tokens=False).ids
        assert [token for span in spans(self.page) for token in span[2]] == own_ids

    def in_menu(self, menu, act):
        press(self.page, menu)
        act()
        self.page.keyboard.press("Escape") if self.chance.random() < 0.5 else press(self.page, menu)

    def edited(self, text):
        self.text = self.shown = Input([text], steps=list(self.shown.steps))

    def do_paste(self):
        paste(self.page, text := self.sequence())
        self.edited(text)

    def do_type(self):
        editor(self.page).press("ControlOrMeta+End")
        editor(self.page).press_sequentially(more := self.sequence()[:3])
        self.edited(self.shown.records[self.shown.record] + more)

    def do_pick(self):
        self.name = self.chance.choice(list(self.files))
        pick(self.page, self.name)

    def do_upload(self):
        self.name = f"own{self.chance.randrange(10**6)}"
        self.files[self.name] = as_bytes(bpe(" ".join(["?", *self.chance.sample("ACGTKacgu", 7)]), unk_token="?"))
        upload(self.page, (f"{self.name}.json", self.files[self.name]))

    def do_remove(self):
        if others := [name for name in self.files if name.startswith("own") and name != self.name]:
            press(self.page, "Your own")
            press(self.page, f"Remove {others[0]}")
            press(self.page, "Close")
            del self.files[others[0]]

    def do_truncate(self):
        length = self.chance.choice([None, 5, 6, 9])

        def act():
            self.page.get_by_label("Truncate").set_checked(bool(length))
            if length:
                self.page.get_by_label("Length").fill(str(length))

        self.in_menu("Options", act)
        self.own().update(truncation=length) if length else self.own().pop("truncation", None)

    def do_pad(self):
        self.name, length = "grascii", self.chance.choice([False, 20, 30])
        pick(self.page, self.name)
        self.check()

        def act():
            self.page.get_by_label("Pad", exact=True).set_checked(bool(length))
            if length:
                self.page.get_by_label("Pad to").fill(str(length))

        self.in_menu("Options", act)
        self.own()["pad"] = length

    def do_special_tokens(self):
        self.own()["special"] = not self.own().get("special", True)
        self.in_menu("Options", self.page.get_by_label("Add special tokens").click)

    def do_second_text(self):
        self.own()["second"] = self.chance.choice([None, self.sequence()])
        self.in_menu("Options", lambda: self.page.get_by_label("Second text").fill(self.own()["second"] or ""))

    def do_reset(self):
        if self.page.get_by_role("button", name="Back to the file's settings").is_visible():
            press(self.page, "Back to the file's settings")
            self.options[self.name] = {"second": self.own().get("second")}

    def do_open_file(self):
        self.file = self.shown = Input([self.sequence() for _ in range(4)])
        open_file(self.page, "walk.fa", "".join(f">r\n{record}\n" for record in self.file.records).encode())
        expect(editor(self.page)).to_have_value(self.file.records[0])

    def do_step(self):
        if self.shown is self.file:
            for _ in range(self.chance.randint(1, 3)):
                press(self.page, "Next record")
                self.file.record = (self.file.record + 1) % 4

    def do_switch_input(self):
        if self.file:
            press(self.page, "Back to your text" if self.shown is self.file else "Back to walk.fa")
            self.shown = self.text if self.shown is self.file else self.file

    def do_prepare(self):
        step, steps = self.chance.choice(list(STEPS)), self.shown.steps
        self.in_menu("Input", self.page.get_by_role("checkbox", name=STEPS[step][0]).click)
        steps.remove(step) if step in steps else steps.append(step)

    def do_open_a_menu(self):
        self.in_menu(self.chance.choice(["Options", "Input", "Share"]), lambda: None)

    def do_visit_a_page(self):
        go_to(self.page, self.chance.choice(OTHER_PAGES))
        if self.chance.random() < 0.3:
            reload(self.page)
        go_to(self.page, "Explore") if self.chance.random() < 0.5 else self.page.go_back()
        expect(self.page.get_by_role("button", name="Options")).to_be_visible()

    def do_reload(self):
        reload(self.page)

    def do_leave_and_go_back(self):
        self.page.goto("about:blank")
        self.page.go_back()

    def restart(self):
        self.server.stop()
        self.server.start()
        expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-connection-state", "CONNECTED")


@pytest.mark.parametrize("seed", range(12 if thorough else 1))
def test_a_walk_never_shows_other_ids_than_the_librarys(visit, seed):
    chance = random.Random(seed)
    steps = [name for name in vars(Walk) if name.startswith("do_")] * 3
    chance.shuffle(steps)
    steps.insert(len(steps) * 2 // 3, "restart")
    with Restartable() as server:
        walk = Walk(settled(visit(at=server, text="MK-TAY")), server, chance)
        for step in steps:
            print(step)
            getattr(walk, step)()
            walk.check()
        server.stop()
