import streamlit as st

from nlpeval.ui import lab_modes, lab_state, page

page.header("BLEU lab", "BLEU taken apart: by n-gram order, by brevity penalty, and word by word.")
lab_state.start()
bar = page.toolbar()
modes = {lab_state.SENTENCES: lab_modes.sentences, lab_state.CORPUS: lab_modes.corpus}
bar.segmented_control(
    "Mode",
    list(modes),
    required=True,
    key=lab_state.MODE,
    label_visibility="collapsed",
    size="large",
    **page.KEPT,
)
modes[st.session_state[lab_state.MODE]](bar)
