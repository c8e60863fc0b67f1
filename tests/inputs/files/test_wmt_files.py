"""WMT's XML, given whole."""

import nlpeval


def document(name, attributes, output):
    return (
        f'<doc id="{name}" {attributes}><src><p><seg id="1">eins zwei</seg></p></src>'
        '<ref translator="A"><p><seg id="1">one two</seg></p></ref>'
        f'<hyp system="mine"><p><seg id="1">{output}</seg></p></hyp></doc>'
    )


def test_test_suites_are_left_out(write):
    documents = (
        document("a", 'domain="news"', "one two"),
        document("b", 'testsuite="idioms"', "no such words"),
        document("c", 'domain="chat"', "one three"),
    )
    path = write("all.xml", f"<?xml version='1.0'?><dataset>{''.join(documents)}</dataset>")
    result = nlpeval.score(candidates=path, metrics="ter")
    assert result.score().value == 25  # One edit for four words.
    assert result.where("domain = chat").score().value == 50
    assert result.evaluation.readings[0].left_out == {"a test suite": 1}
