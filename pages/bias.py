from nlpeval.ui import bias, page

MODES = {
    "Paired outputs": bias.paired_outputs,
    "Make probes": bias.probes,
    "Gaps in an evaluation": bias.evaluation_gaps,
}

page.header(
    "Bias",
    "A system that says “good job” to one group and “great job” to another is biased, and no "
    "corpus score shows it.",
)
with (bar := page.toolbar()):
    mode = page.choice("Mode", list(MODES), "bias:mode")
MODES[mode](bar)
