import streamlit as st

from nlpeval.metrics.bleu_explained import explain_each
from nlpeval.reporting import marks
from nlpeval.ui import page

REFERENCE = "I have a maroon car."
CANDIDATES = {
    "I have a red car.": "right",
    "I have a blue car.": "wrong colour",
    "I have a maroon boat.": "wrong object",
}
PATHS = {
    "Teach BLEU": {
        "bleu": ("BLEU lab", "Type a sentence and watch each n-gram earn or lose its points."),
        "failures": (
            "Failure cases",
            "Shuffled, repeated and negated sentences that fool the metrics.",
        ),
    },
    "Choose a metric": {
        "compare-metrics": (
            "Compare metrics",
            "What each one rewards, what it is blind to, and how well it tracks people.",
        ),
        "compare-systems": ("Compare systems", "Which is better, whether that is chance, and why."),
    },
    "Analyse your errors": {
        "squad": ("SQuAD", "The questions that a reader gets wrong."),
        "glue": ("GLUE", "GLUE, SuperGLUE and your own labels."),
        "msmarco": ("MS MARCO", "Ranking, answers and key phrases."),
        "bias": ("Bias", "Outputs that change with the group."),
    },
}

st.title("nlpeval", anchor=False)
page.lead("See why an NLP system got its score.")
st.markdown(
    "Generated text is hard to score because many answers are right, and a wrong one can differ "
    f"from the reference by a single word. BLEU against “{REFERENCE}” prefers the boat:"
)
found = explain_each(list(CANDIDATES), [REFERENCE])
st.html(
    marks.cards(
        marks.Card(f"“{text}”", f"{own.score:.2f}", verdict, number)
        for number, ((text, verdict), own) in enumerate(zip(CANDIDATES.items(), found, strict=True))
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
        for path, (title, about) in links.items():
            with st.container(gap="xxsmall"):
                st.page_link(
                    page.script(path),
                    label=f":primary[**{title}**]",
                    icon=":material/arrow_forward:",
                )
                page.note(about)
