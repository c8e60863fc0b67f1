"""The `entities` task: named entity recognition, scored as by conlleval and seqeval."""
