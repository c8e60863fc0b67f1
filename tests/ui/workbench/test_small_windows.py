"""What must stay in sight, or apart, in a small window."""

import pytest

from nlpeval.reporting.charts.plots import Cell, heat_map
from nlpeval.ui.widgets.figures import _width_class


@pytest.mark.parametrize(("text", "size"), [("12", "narrow"), ("+1.25*\np < 0.003", "wide")])
def test_four_columns_scroll_on_a_phone_only_if_their_texts_need_it(text, size):
    assert _width_class(heat_map([Cell("a", column, 1, text) for column in "abcd"])) == size


def test_home_starts_with_the_ways_back_to_stored_work(visit):
    page = visit("glue").set("Data", "Your files").upload("Gold data", "gold.txt", "neutral\n")
    top = page.go("home").app.main.get("flex_container")[0]
    assert "(#recent-analyses)" in top.markdown[0].value
    assert len(top.file_uploader) == 1
    assert "recent-analyses" in [each.proto.anchor for each in page.app.subheader]
