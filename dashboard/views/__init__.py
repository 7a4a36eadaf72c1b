"""The Streamlit pages. They hold no rule and no SQL."""
