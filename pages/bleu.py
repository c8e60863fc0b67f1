import streamlit as st

from nlpeval.ui.views import lab_state
from nlpeval.ui.views.lab_corpus import corpus
from nlpeval.ui.views.lab_sentences import sentences
from nlpeval.ui.widgets.controls import KEPT, toolbar
from nlpeval.ui.widgets.prose import header

MODES = {lab_state.SENTENCES: sentences, lab_state.CORPUS: corpus}

header("BLEU lab", "BLEU taken apart: by n-gram order, by brevity penalty, and word by word.")
lab_state.start()
bar = toolbar()
bar.segmented_control(
    "Mode",
    list(MODES),
    required=True,
    key=lab_state.MODE,
    label_visibility="collapsed",
    size="large",
    **KEPT,
)
MODES[st.session_state[lab_state.MODE]](bar)
