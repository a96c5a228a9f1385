"""Starting Streamlit in this process, as `streamlit run` would."""

import sys
from pathlib import Path

lazy from streamlit.elements.lib.streamlit_plotly_theme import configure_streamlit_plotly_theme


def launch(script: Path, flags: list[str]) -> None:
    # Streamlit would import Plotly to give it a theme, for a tenth of the start. The first chart does that instead.
    sys.modules["plotly"] = None  # type: ignore[assignment]
    from streamlit.web import cli

    del sys.modules["plotly"]
    cli.main(["run", str(script), *flags], prog_name="streamlit")


def give_plotly_its_theme() -> None:
    configure_streamlit_plotly_theme()
