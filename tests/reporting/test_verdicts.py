"""One screen gives one verdict, which allows for every comparison that was looked at."""

import re

import numpy as np

import nlpeval
from tests.messages import NOT_SIGNIFICANT


def scores_of_equal_systems(seed, systems):
    outputs = (np.random.default_rng(seed).random((systems, 150)) < 0.7).astype(int)
    predictions = {f"s{number}": row.tolist() for number, row in enumerate(outputs)}
    return nlpeval.glue("sst2", gold=[1] * 150, predictions=predictions)


def test_the_headline_the_table_and_the_matrix_have_one_p(shared):
    folder = shared / "generation/wmt22-en-de"
    result = nlpeval.score(
        candidates=sorted(folder.glob("*.hyp.*")),
        references=sorted(folder.glob("*.ref.*")),
        metrics="bleu",
    )
    ahead, behind = "Online-B", "JDExploreAcademy"  # WMT's best two: 52.32 and 51.62.
    assert result.summary.index(ahead) < result.summary.index(behind)
    [p] = re.findall(r"p = (\d\.\d+)", result.summary)
    table, matrix = (result.sections(tab)[0].table for tab in ("systems", "pairs"))
    [in_matrix] = matrix.loc[(matrix["system"] == ahead) & (matrix["against"] == behind), "p"]
    assert p == f"{in_matrix:.{len(p) - 2}f}"
    assert table.set_index("system").loc[ahead, "BLEU"].endswith(f"p = {p}")
    assert result.score(system=ahead).p < 0.05 < in_matrix  # Alone, the pair would have passed.
    assert NOT_SIGNIFICANT in result.summary


def test_equal_systems_seldom_get_a_winner():
    summaries = [scores_of_equal_systems(seed, systems=6).summary for seed in range(60)]
    assert sum(NOT_SIGNIFICANT not in summary for summary in summaries) <= 3  # 5% of 60.
