"""Results as HTML, for the component's panels and for `st.html`."""
