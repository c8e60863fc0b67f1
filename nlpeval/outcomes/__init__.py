"""What the public functions return, and what the pages, the CLI and reports show."""
