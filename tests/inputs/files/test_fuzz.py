"""Any bytes give a result or an `InputError`, never another exception."""

import gzip
import io
import json
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nlpeval
from nlpeval.core.notices import InputError
from nlpeval.inputs.files.source import Source
from nlpeval.inputs.load import load_table
from nlpeval.studies.bias.reading import read_pairs
from nlpeval.studies.correlation.reading.ratings import read_ratings
from nlpeval.tasks.generation.reading import SCHEMA
from nlpeval.tasks.ranking.reading.collection import read_texts
from nlpeval.tasks.ranking.reading.trec import read_qrels, read_run
from tests.made_up import read_segments

FRAME = pd.DataFrame({"id": [1, 2], "candidate": ['a "b"', "é"], "reference": ["a, b", "c"]})
ANSWERS = [{"text": "a", "answer_start": 0}]
SQUAD = {"data": [{"paragraphs": [{"context": "a", "qas": [{"id": "q", "answers": ANSWERS}]}]}]}
OPTIONS = [{"idx": 0, "question": "?", "answers": [{"idx": 0, "text": "a", "label": 1}]}]


def saved(writer):
    writer(buffer := io.BytesIO())
    return buffer.getvalue()


def segments(source):
    return read_segments({"a": source}, [])


def glue(task):
    return lambda source: nlpeval.glue(task, gold=source, predictions=source)


def labels(source):
    return nlpeval.glue("sst2", gold=[0, 1], predictions=source)


READERS = {  # A valid file, as bytes or as a JSON value, and what reads it.
    "lines.txt": ("é b\nc\n".encode("utf-16"), lambda s: read_segments({"a": s}, [s])),
    "table.csv": (saved(FRAME.to_csv), segments),
    "table.tsv": (FRAME.to_csv(sep="\t").encode(), segments),
    "table.csv.gz": (gzip.compress(saved(FRAME.to_csv), mtime=0), segments),
    "table.xlsx": (saved(FRAME.to_excel), segments),
    "table.parquet": (saved(FRAME.to_parquet), segments),
    "table.json": (FRAME.to_dict("records"), segments),
    "squad.json": (SQUAD, lambda source: nlpeval.squad(gold=source, predictions={"q": "a"})),
    "rte.tsv": (b"index\tsentence1\tsentence2\tlabel\n0\ta\tb\t1\n1\tc\td\t0\n", glue("rte")),
    "multirc.json": ([{"idx": 0, "passage": {"text": "a", "questions": OPTIONS}}], glue("multirc")),
    "logits.json": ([[2, 1], [0.5, 3]], labels),
    "scores.csv": (b"idx,p_0,p_1\n0,0.2,0.8\n1,0.6,0.4\n", labels),
    "qrels.txt": (b"1 0 a 1\n1 0 b 0\n", read_qrels),
    "qrels.json": ({"1": {"a": 1}}, read_qrels),
    "run.txt": (b"1 Q0 a 1 2.5 x\n1 Q0 b 2 1.5 x\n", lambda source: read_run(source, "a")),
    "run.json": ([{"qid": 1, "pid": "a", "rank": 1}], lambda source: read_run(source, "a")),
    "queries.tsv": (b"1\ta\n2\tb\n", lambda source: read_texts(source, ["1"])),
    "ratings.csv": (b"system,id,hyp,ref,human\nx,1,a,b,3\ny,1,c,b,4\n", read_ratings),
    "pairs.csv": (b"pair,group,output\n1,f,0.5\n1,m,0.7\n", read_pairs),
    "phrases.json": (
        [{"url": "u", "KeyPhrases": [["a", "b"]]}],
        lambda source: nlpeval.keyphrases(gold=source, predictions=source),
    ),
}
TOKENS = st.sampled_from([*'",\t\n\r[]{}#\0 ²', "", "\ufeff", "nan", "1e999", "-1", "['a']"])
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | TOKENS,
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["id", "idx", "text", "label"]), inner, max_size=2)
    ),
    max_leaves=4,
)


def damaged_bytes(draw, valid):
    at = draw(st.integers(0, len(valid)))
    patch = draw(TOKENS.map(str.encode) | st.binary(max_size=4))
    return valid[:at] + patch + valid[at + draw(st.sampled_from([0, len(patch), 9, len(valid)])) :]


def damaged_value(draw, valid):
    if not isinstance(valid, list | dict) or draw(st.integers(0, 5)) == 5:
        return draw(JSON)
    place = draw(st.sampled_from(list(valid) if isinstance(valid, dict) else range(len(valid))))
    value = valid.copy()
    value[place] = damaged_value(draw, valid[place])
    return value


@pytest.mark.parametrize("name", READERS)
def test_the_undamaged_file_is_read(name):
    valid, read = READERS[name]
    read(Source(name, valid if isinstance(valid, bytes) else json.dumps(valid).encode()))


@pytest.mark.parametrize("name", READERS)
@given(data=st.data(), noise=st.binary(max_size=40))
def test_damaged_files_and_arbitrary_bytes(name, data, noise):
    valid, read = READERS[name]
    if isinstance(valid, bytes):
        damaged = damaged_bytes(data.draw, valid)
    else:
        damaged = json.dumps(damaged_value(data.draw, valid)).encode()
    for content in (damaged, noise):
        with suppress(InputError):
            read(Source(name, content))


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@given(st.lists(st.text("a\"',;\té[", min_size=1).map(lambda text: f"{text}."), min_size=1))
def test_what_pandas_quotes_comes_back_unchanged(separator, texts):
    columns = {"candidate": texts, "reference": texts[::-1]}
    text = pd.DataFrame(columns).to_csv(sep=separator, index=False)
    expected = {name: [cell.strip() for cell in cells] for name, cells in columns.items()}
    assert load_table(Source.from_text("a.csv", text), SCHEMA.roles).columns == expected
