"""The dashboard pages that are shared by several tasks."""

from nlpeval.core.task import Page

MS_MARCO = Page(
    "msmarco",
    "MS MARCO",
    "Which queries a system fails on: in ranking, in answering, and in naming key phrases.",
)
