"""The cards, tabs and explanations that show classification results."""
