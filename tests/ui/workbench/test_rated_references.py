"""The page takes the references as a second file."""

RATED = "system,item,candidate,human\n" + "".join(
    f"{system},{item},{text},{rating}\n"
    for system, item, text, rating in [
        ("a", "x", "the ferry leaves at noon", 3),
        ("a", "y", "snow fell", 2),
        ("b", "x", "a boat", 1),
        ("b", "y", "snow fell on the roofs", 4),
    ]
)
REFERENCES = "item,reference\ny,snow fell on the roofs\nx,the ferry leaves at noon\n"


def test_ratings_and_then_their_references(visit):
    page = visit("compare-metrics").task("correlate").set("Data", "Your files")
    page.upload("Rated table", "rated.csv", RATED)
    assert "has no references" in " ".join([*page.errors, *page.prompts])
    page.upload("References", "references.csv", REFERENCES)
    assert not page.errors
    assert "references.csv" in page.command
