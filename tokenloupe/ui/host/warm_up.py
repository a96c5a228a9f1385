"""What the first visitor would wait for, done while their browser starts."""

from contextlib import suppress

from streamlit import env_util

from tokenloupe import workers
from tokenloupe.errors import Refusal
from tokenloupe.workbench import bundle
from tokenloupe.workbench.answers import SyncRequest, ViewRequest, answer
from tokenloupe.workspace.files import BrowserFiles
from tokenloupe.workspace.state import Workspace
from tokenloupe.workspace.tab import Tab


def warm_up() -> None:
    bundle.styles()
    # Streamlit asks this on its first element, and the first answer resolves the path of every module.
    env_util.is_repl()
    tab = Tab(Workspace(), BrowserFiles())
    with suppress(Refusal, workers.Cancelled):
        list(answer(tab, SyncRequest("explore", view=ViewRequest())))
    tab.forget_results()
