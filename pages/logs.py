"""The page that compares the scores in evaluation logs."""

from nlpeval.ui.workbench.task_page import task_page

task_page("logs")
