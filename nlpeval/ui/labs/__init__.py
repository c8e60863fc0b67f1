"""The teaching pages: the BLEU lab, the metric lab and the failure cases."""
