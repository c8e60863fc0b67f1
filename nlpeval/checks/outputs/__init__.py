"""Detectors of faulty outputs, such as commentary or repetition."""
