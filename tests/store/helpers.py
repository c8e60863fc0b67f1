"""Saving and opening `.nlpeval` files for any registered task."""

from nlpeval.store.saved import archive
from nlpeval.tasks.registry import TASKS


def pack(analysis):
    return archive.pack(analysis, TASKS[analysis.request.task])


def unpack(file):
    return archive.unpack(file, TASKS)
