"""Streamlit pages and widgets, and nothing else."""
