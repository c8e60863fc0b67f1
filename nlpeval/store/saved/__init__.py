"""The `.nlpeval` file format, which every later release must be able to read."""
