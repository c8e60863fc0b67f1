"""The types of error in generated text, found by editing each output to match a reference."""
