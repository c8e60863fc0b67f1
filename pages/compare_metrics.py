from nlpeval.store import opened as launch
from nlpeval.ui import metric_views, page, stress

MODES = {
    "Corpus": metric_views.corpus,
    "Sentences": metric_views.sentences,
    "Stress test": stress.stress_test,
}

page.header(
    "Compare metrics",
    "What each metric rewards, what it is blind to, and how well it tracks people.",
)
with (bar := page.toolbar()):
    mode = page.choice(
        "Mode", list(MODES), "metrics:mode", "Stress test" if launch.opened("stress") else None
    )
MODES[mode](bar)
