"""The table that every file is loaded into, and the roles of its columns."""
