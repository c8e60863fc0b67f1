"""Words, sentences, lemmas and the relations between words."""
