"""The web application around the Streamlit script."""

from typing import Any

from starlette.middleware import Middleware
from streamlit import delta_generator
from streamlit.components.v2 import manifest_scanner

from tokenloupe.ui.host.access import HostCheck, is_owner
from tokenloupe.ui.host.index_page import index_routes
from tokenloupe.ui.host.lifespan import base_path, lifespan
from tokenloupe.ui.host.tabs_at_work import TabsAtWork
from tokenloupe.workbench.routes import routes


def server_parts() -> dict[str, Any]:
    """Arguments for `st.App`."""
    _skip_needless_searches()
    own_routes = [*routes(f"{base_path()}/tokenloupe", is_owner), *index_routes(base_path())]
    return {"routes": own_routes, "lifespan": lifespan, "middleware": [Middleware(HostCheck), Middleware(TabsAtWork)]}


def _skip_needless_searches() -> None:
    # The app has no packaged components, for which Streamlit would read every installed package's metadata.
    manifest_scanner.scan_component_manifests = lambda max_workers=None: []
    # To learn whether it runs in a REPL, its first element would resolve the path of every module.
    delta_generator._use_warning_has_been_displayed = True
