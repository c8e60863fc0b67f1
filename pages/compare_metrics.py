from dataclasses import replace

from nlpeval.tasks.generation.sections import METRICS
from nlpeval.tasks.generation.task import GENERATION
from nlpeval.ui.views.metric_sentences import glossary, metric_sentences
from nlpeval.ui.views.task_page import Mode, task_page

task_page(
    "compare-metrics",
    more=[
        replace(Mode.of(GENERATION, METRICS.name), name="unrated", title="Without ratings"),
        Mode(name="sentences", title="Sentences", draw=metric_sentences),
        Mode(name="glossary", title="The metrics", draw=glossary),
    ],
)
