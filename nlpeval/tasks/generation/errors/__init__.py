"""The types of error in generated text, found by repairing each output towards a reference."""
