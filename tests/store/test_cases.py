import pytest

from nlpeval.store.analyses import Store
from nlpeval.store.cases import MAX_CASES
from nlpeval.store.database import StoreFull
from nlpeval.studies.stress.cases import from_fields, gallery
from nlpeval.tasks.registry import TASKS

CASE = gallery()["morphology"].fields()


@pytest.mark.parametrize("key", gallery())
def test_a_case_comes_back_from_its_fields(key):
    assert from_fields(gallery()[key].fields(), gallery()[key]) == gallery()[key]


def test_each_owner_has_their_own_cases_which_outlast_the_analyses(tmp_path):
    assert Store(TASKS, tmp_path, visitor="one").cases.load() == {}
    assert list(tmp_path.iterdir()) == []
    Store(TASKS, tmp_path).delete_all()  # Now there is a database, without any case.
    assert Store(TASKS, tmp_path, visitor="one").cases.load() == {}
    Store(TASKS, tmp_path, visitor="one").cases.put("key", CASE)
    Store(TASKS, tmp_path, visitor="other").cases.remove("key")
    Store(TASKS, tmp_path).delete_all()
    assert Store(TASKS, tmp_path, visitor="one").cases.load() == {"key": CASE}
    assert Store(TASKS, tmp_path, visitor="other").cases.load() == {}


def test_one_case_too_many_is_refused_and_the_others_can_still_be_edited(tmp_path):
    book = Store(TASKS, tmp_path).cases
    for number in range(MAX_CASES):
        book.put(str(number), CASE)
    with pytest.raises(StoreFull, match="Delete one"):
        book.put("more", CASE)
    book.put("0", gallery()["negation"].fields())
    assert [case["name"][0] for case in book.load().values()] == ["Negation", *["Morphology"] * 49]


def test_cases_count_against_a_shared_servers_cap(tmp_path, monkeypatch):
    monkeypatch.setenv("NLPEVAL_MAX_STORED_MB", "0.01")
    book = Store(TASKS, tmp_path, visitor="one").cases
    with pytest.raises(StoreFull, match="not saved"):
        book.put("key", CASE)
    assert book.load() == {}
