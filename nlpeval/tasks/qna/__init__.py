"""The `qna` task: MS MARCO question answering, by the rules of the official scorer."""
