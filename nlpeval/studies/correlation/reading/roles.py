"""The roles of the columns in a table of rated outputs."""

from dataclasses import replace

from nlpeval.inputs.tables import kinds
from nlpeval.inputs.tables.roles import CANDIDATE, ID, REFERENCE, SOURCE, SYSTEM, Role

_NAMES = "human(_?(score|rating))? score rating mqm(_score)? da z_?score judge?ment"
HUMAN = Role("human", _NAMES, kinds.SCORE, required=True, several=True)
SEGMENT = Role("segment", f"seg(ment)?(_?id)? global_?seg_?id {ID.usual} item(_id)?", several=True)
ROLES = (CANDIDATE, replace(REFERENCE, required=False), HUMAN, SYSTEM, SEGMENT, SOURCE)
