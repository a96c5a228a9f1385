"""The web application around the Streamlit script."""

from typing import Any

from starlette.middleware import Middleware

from tokenloupe.ui.host.access import HostCheck, is_owner
from tokenloupe.ui.host.index_page import index_routes
from tokenloupe.ui.host.lifespan import base_path, lifespan
from tokenloupe.ui.host.tabs_at_work import TabsAtWork
from tokenloupe.workbench.routes import routes


def server_parts() -> dict[str, Any]:
    """Arguments for `st.App`."""
    own_routes = [*routes(f"{base_path()}/tokenloupe", is_owner), *index_routes(base_path())]
    return {"routes": own_routes, "lifespan": lifespan, "middleware": [Middleware(HostCheck), Middleware(TabsAtWork)]}
