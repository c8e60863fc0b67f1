"""The free-form answers page."""

from nlpeval.ui.workbench.task_page import task_page

task_page("answers")
