"""The least that a live Streamlit page can do: a key goes to a fragment, and a number comes back."""

import streamlit as st

ECHO = """
export default ({ parentElement, data, setTriggerValue }) => {
  const [editor, tracks] = ["textarea", "p"].map((tag) => parentElement.querySelector(tag));
  editor.oninput = () => setTriggerValue("edit", editor.value.length);
  if (data !== null) Object.assign(tracks.dataset, { chars: data, state: "complete" });
};
"""
HTML = '<textarea data-testid="editor"></textarea>\n<p data-testid="tracks" data-state="complete">.</p>'
echo = st.components.v2.component("echo", html=HTML, js=ECHO, isolate_styles=False)


@st.fragment
def fragment() -> None:
    echo(key="echo", data=st.session_state.get("echo", {}).get("edit"), on_edit_change=lambda: None)


fragment()
