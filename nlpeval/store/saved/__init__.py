"""The `.nlpeval` file. Every later release must be able to read it: see `docs/saving.md`."""
