"""Controls, charts and tables that all pages use."""
