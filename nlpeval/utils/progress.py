"""What long work says that it is doing. A terminal and a page each show the latest step."""

import logging


def report_step(step: str) -> None:
    logging.getLogger("nlpeval").debug(step)
