from functools import partial

from nlpeval.tasks.generation.sections import METRICS
from nlpeval.tasks.generation.task import GENERATION
from nlpeval.ui.views.metric_sentences import glossary, metric_sentences
from nlpeval.ui.views.task_page import Mode, task_page
from nlpeval.ui.views.workbench import workbench

task_page(
    "compare-metrics",
    more=[
        Mode(
            name="unrated",
            title="Without ratings",
            draw=partial(workbench, GENERATION, tab=METRICS.name),
        ),
        Mode(name="sentences", title="Sentences", draw=metric_sentences),
        Mode(name="glossary", title="The metrics", draw=glossary),
    ],
)
