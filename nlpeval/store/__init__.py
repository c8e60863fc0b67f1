"""Everything that is written to disk: output files, saved analyses and downloaded data.

This package imports no task. Where it needs one, the caller passes it in.
"""
