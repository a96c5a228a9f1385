"""Starting Streamlit in this process, as `streamlit run` would."""

from pathlib import Path

from streamlit.web import cli


def launch(script: Path, flags: list[str]) -> None:
    cli.main(["run", str(script), *flags], prog_name="streamlit")
