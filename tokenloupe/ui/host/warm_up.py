"""What the first visitor would wait for, done while their browser starts."""

from contextlib import suppress
from importlib import import_module
from pkgutil import iter_modules

from tokenloupe import workers
from tokenloupe.errors import Refusal
from tokenloupe.ui import pages
from tokenloupe.ui.host.index_page import app_script, index_page
from tokenloupe.workbench.answers import SyncRequest, ViewRequest, answer
from tokenloupe.workspace.files import BrowserFiles
from tokenloupe.workspace.state import Workspace
from tokenloupe.workspace.tab import Tab


def warm_up() -> None:
    index_page()
    app_script()
    tab = Tab(Workspace(), BrowserFiles())
    with suppress(Refusal, workers.Cancelled):
        list(answer(tab, SyncRequest("explore", view=ViewRequest())))
    tab.forget_results()


def import_pages() -> None:
    for module in iter_modules(pages.__path__):
        import_module(f"{pages.__name__}.{module.name}")
