"""The tabs that compare systems by their words, their n-grams and the parts of BLEU."""
