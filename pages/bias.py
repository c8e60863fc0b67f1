from dataclasses import replace

from nlpeval.reporting.tabs.gaps import GROUP_GAPS
from nlpeval.tasks.classification.task import CLASSIFY
from nlpeval.ui.workbench.probes import probes
from nlpeval.ui.workbench.task_page import Mode, task_page

task_page(
    "bias",
    more=[
        Mode(name="probes", title="Make probes", draw=probes),
        replace(
            Mode.of(CLASSIFY, GROUP_GAPS.name),
            name="gaps",
            title="Gaps in an evaluation",
            about="Whether a classifier does as well for every group.",
        ),
    ],
)
