"""Reading gold labels and predictions: file layouts, class names and checks."""
