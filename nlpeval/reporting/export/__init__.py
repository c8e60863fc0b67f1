"""Tables as CSV, xlsx, Markdown and LaTeX files."""
