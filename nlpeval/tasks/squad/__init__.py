"""The `squad` task: extractive question answering, by the rules of SQuAD 1.1 and 2.0."""
