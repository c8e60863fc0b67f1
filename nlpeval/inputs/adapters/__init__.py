"""Adapters: each recognises the files of one tool by their structure, and returns a plain table."""
