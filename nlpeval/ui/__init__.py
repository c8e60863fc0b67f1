"""The Streamlit dashboard.

Imports run one way: `labs`, `workbench`, `widgets`, `state`, and last `prose` and `scripts`.
"""
