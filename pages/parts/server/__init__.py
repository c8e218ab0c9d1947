"""Start-up, static files, and all contact with Streamlit's internals."""
