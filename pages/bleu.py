"""The BLEU lab."""

from nlpeval.ui.labs.bleu.breakdown import PATH
from nlpeval.ui.labs.bleu.corpus import corpus
from nlpeval.ui.labs.bleu.sentences import sentences
from nlpeval.ui.state.address import MODE
from nlpeval.ui.state.session import PageState
from nlpeval.ui.widgets.controls import page_header, state_choice

state, header = PageState.named(PATH).enter(), page_header("BLEU lab")
with header:
    mode = state_choice(state, MODE, "Mode", {"sentences": "Sentences", "corpus": "Corpus"})
if mode == "corpus":
    corpus(state, header)
else:
    sentences(header)
