"""The `answers` task: free-form answers of language models, scored against gold answers."""
