"""Results, and the ways to show them: sections, tables, charts, HTML and exported files."""
