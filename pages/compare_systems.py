from functools import partial

from nlpeval.ui import analysis, generation, metrics, page

page.header("Compare systems", "Which system is better, whether that is chance, and why.")
given = generation.choose_segments()
with page.toolbar():
    names = metrics.choose_metrics(
        f"{given.place}:metrics", given.setting("metrics", ("bleu", "chrf", "ter"))
    )
    tokenize, lang = metrics.text_options(given.place, given.settings)
loaded = generation.load(given, tokenize, lang)
evaluation = given.cached((names, tokenize, lang), lambda: loaded.evaluate(names))
tabs: dict[str, analysis.Tab] = {"Words": partial(generation.words, loaded.corpus)}
if len(evaluation.systems) > 1:
    tabs = {"BLEU gap": partial(generation.bleu_gap, loaded.corpus)} | tabs
analysis.analyse(evaluation, given, tabs, generation.describe_segment, first=analysis.SYSTEMS)
