"""One module for each page that Streamlit draws results on."""
