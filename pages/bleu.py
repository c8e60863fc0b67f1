from functools import partial

import streamlit as st

from nlpeval.ui import address
from nlpeval.ui.views.lab import MODE_KEY, SENTENCES
from nlpeval.ui.views.lab_corpus import corpus
from nlpeval.ui.views.lab_sentences import sentences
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
