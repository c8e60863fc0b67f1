"""The input pipeline: from files or Python data to a `Dataset`. `pipeline.py` lists the steps."""
