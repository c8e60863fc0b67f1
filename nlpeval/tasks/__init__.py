"""From gold data and predictions to an `Evaluation`."""
