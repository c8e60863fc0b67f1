"""The Bias page: the bias study, the form that makes probes, and a classifier's group gaps."""

from nlpeval.reporting.tabs.gaps import GROUP_GAPS
from nlpeval.tasks.classification.task import CLASSIFY
from nlpeval.ui.workbench.probes import probes
from nlpeval.ui.workbench.task_page import Mode, task_page

ABOUT_GAPS = "Does a classifier do equally well for every group?"
GAPS = Mode("gaps", "Gaps in an evaluation", CLASSIFY, GROUP_GAPS.name, ABOUT_GAPS)

task_page("bias", more=[Mode("probes", "Make probes", probes), GAPS])
