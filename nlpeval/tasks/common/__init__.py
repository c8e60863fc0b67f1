"""Steps that all scoring tasks share."""
