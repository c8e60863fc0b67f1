"""The BLEU lab."""
