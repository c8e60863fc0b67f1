"""Progress messages from long computations. The terminal and the pages show the latest."""

import logging


def report_step(step: str) -> None:
    """Announce the step that is starting."""
    logging.getLogger("nlpeval").debug(step)
