from nlpeval.ui.workbench.glue_overview import overview
from nlpeval.ui.workbench.task_page import Mode, task_page

task_page(
    "glue",
    more=[Mode(name="overview", title="Overview of the tasks", draw=overview)],
    opens_on="mnli",
)
