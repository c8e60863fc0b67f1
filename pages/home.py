import streamlit as st

from nlpeval.metrics.bleu_explained import explain_each
from nlpeval.reporting import marks
from nlpeval.ui.frame import page_names, script
from nlpeval.ui.views.saving import recent_entries, stored_analyses, ways_back
from nlpeval.ui.widgets.prose import lead, note

REFERENCE = "I have a maroon car."
CANDIDATES = {
    "I have a red car.": "right",
    "I have a blue car.": "wrong colour",
    "I have a maroon boat.": "wrong object",
}
PATHS = {
    "Teach BLEU": {
        "bleu": "Type a sentence and watch each n-gram earn or lose its points.",
        "failures": "Shuffled, repeated and negated sentences that fool the metrics.",
    },
    "Choose a metric": {
        "compare-metrics": "What each rewards, what it misses, and how well it tracks people.",
        "compare-systems": "Which is better, whether that is chance, and why.",
    },
    "Analyse your errors": {
        "squad": "The questions that a reader gets wrong.",
        "glue": "GLUE, SuperGLUE and your own labels.",
        "msmarco": "Ranking, answers and key phrases.",
        "logs": "Runs of lm-evaluation-harness and Inspect.",
        "bias": "Outputs that change with the group.",
    },
}

entries = recent_entries()
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    st.title("nlpeval", anchor=False)
    ways_back(entries)
lead("See why an NLP system got its score.")
st.markdown(
    "Generated text is hard to score because many answers are right, and a wrong one can differ "
    f"from the reference by a single word. BLEU against “{REFERENCE}” prefers the boat:"
)
scores = explain_each(list(CANDIDATES), [REFERENCE])
st.html(
    marks.tiles(
        marks.Tile(f"“{text}”", f"{bleu.score:.2f}", verdict, number)
        for number, ((text, verdict), bleu) in enumerate(
            zip(CANDIDATES.items(), scores, strict=True)
        )
    )
)
st.markdown(
    "One number hides such things. Here, every score opens into its parts, its uncertainty and "
    "the examples behind it."
)
grid = st.grid(3, min_column_width=220)
for heading, links in PATHS.items():
    with grid.container(border=True, height="stretch"):
        st.subheader(heading, anchor=False)
        for path, about in links.items():
            with st.container(gap="xxsmall"):
                st.page_link(
                    script(path),
                    label=f":primary[**{page_names()[path]}**]",
                    icon=":material/arrow_forward:",
                )
                note(about)
stored_analyses(entries)
