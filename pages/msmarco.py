"""The MS MARCO page."""

from nlpeval.ui.workbench.task_page import task_page

task_page("msmarco")
