"""The places for the controls at the top of every page, which static/toolbar.js fills."""

from markupsafe import Markup

from tokenloupe.render.markup import h
from tokenloupe.workbench.controls.own_dialog import own_dialog


def toolbar_layout() -> Markup:
    menus = h("div.menus", h("div", data_part="input"), h("div", data_part="options"))
    picker = h("div.picker", data_part="picker", data_testid="picker")
    notices = h("div", data_notices=True, role="status")
    return h(
        "div.root.toolbar",
        h("div.toolrow", picker, menus),
        [h("div", data_part=name) for name in ("purpose", "standIn")],
        notices,
        own_dialog(),
    )
