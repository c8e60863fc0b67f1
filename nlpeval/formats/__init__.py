"""From bytes to tables: one decoder, one table reader, a file for each format. It knows no task."""
