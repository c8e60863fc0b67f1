"""The detectors behind `core/checks.py`: a file for each, and `suites.py` to run them."""
