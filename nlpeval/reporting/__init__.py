"""Sections, and how they are drawn: charts, marked text, tables and HTML."""
