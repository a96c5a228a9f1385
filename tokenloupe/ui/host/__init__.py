"""What ties the app to Streamlit's server, and the only user of Streamlit's internals."""
