"""From bytes to records: one decoder, one table reader, a file for each format."""
