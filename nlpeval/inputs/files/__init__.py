"""File formats: each module turns bytes or Python data into a `Table` of text cells."""
