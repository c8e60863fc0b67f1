from nlpeval.store import opened as launch
from nlpeval.ui import msmarco, page

TASKS = {
    "rank": ("Passage ranking", msmarco.passage_ranking),
    "qna": ("Question answering", msmarco.question_answering),
    "keyphrases": ("Key phrases", msmarco.key_phrases),
}

page.header(
    "MS MARCO",
    "Which queries a system fails on: in ranking, in answering, and in naming key phrases.",
)
with (bar := page.toolbar()):
    task = page.choice(
        "Task",
        list(TASKS),
        "msmarco:task",
        launch.opened(*TASKS).get("command"),
        format_func=lambda name: TASKS[name][0],
    )
TASKS[task][1](bar)
