from functools import partial

import streamlit as st

from nlpeval.ui.labs.bleu.breakdown import MODE_KEY, SENTENCES
from nlpeval.ui.labs.bleu.corpus import corpus
from nlpeval.ui.labs.bleu.sentences import sentences
from nlpeval.ui.state import address
from nlpeval.ui.widgets.controls import bound_choice

MODES = {SENTENCES: sentences, "corpus": corpus}

mode = address.remembered_choice(MODE_KEY, address.MODE, list(MODES), SENTENCES)
address.set_for_page({address.MODE: [mode]})
bar = st.container(horizontal=True, vertical_alignment="center", key="header")
bar.title("BLEU lab", anchor=False, width="content")
with bar:
    titles = {name: name.capitalize() for name in MODES}
    bound_choice("Mode", titles, mode, partial(address.choose, MODE_KEY), key=f"{MODE_KEY}:buttons")
MODES[mode](bar)
