"""Statistics for any task: confidence intervals, tests, slices and the diagnosis of errors."""
