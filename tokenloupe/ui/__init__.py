"""The Streamlit views, the visitor's state, and the browser component."""
