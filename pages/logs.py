from nlpeval.ui.views.task_page import task_page

task_page("logs")
