"""The columns of a rated table."""

from dataclasses import replace

from nlpeval.formats.columns import CANDIDATE, ID, REFERENCE, SOURCE, SYSTEM, Role

HUMAN = Role(
    "human",
    "human(_?(score|rating))? score rating mqm(_score)? da z_?score judge?ment",
    several=True,
)
SEGMENT = replace(
    ID, name="segment", usual=f"seg(ment)?(_?id)? global_?seg_?id {ID.usual} item(_id)?"
)
ROLES = (CANDIDATE, REFERENCE, HUMAN, SYSTEM, SEGMENT, SOURCE)
