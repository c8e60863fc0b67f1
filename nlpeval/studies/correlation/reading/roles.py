"""The roles of the columns in a table of rated outputs."""

from dataclasses import replace

from nlpeval.inputs.tables import kinds
from nlpeval.inputs.tables.roles import CANDIDATE, ID, REFERENCE, SOURCE, SYSTEM, Role

_NAMES = "human(_?(score|rating|verdict|label))? score rating mqm(_score)? da z_?score judge?ment"
HUMAN = Role("human", _NAMES, kinds.SCORE, required=True, several=True)
SEGMENT = Role("segment", f"seg(ment)?(_?id)? global_?seg_?id {ID.usual} item(_id)?", several=True)
_GOLD = f"{REFERENCE.usual} ((gold(en)?|correct)_)?answers?"
ROLES = (
    replace(CANDIDATE, usual=f"{CANDIDATE.usual} model_answer"),
    replace(REFERENCE, usual=_GOLD, required=False),
    HUMAN,
    SYSTEM,
    SEGMENT,
    replace(SOURCE, usual=f"{SOURCE.usual} question"),
)
