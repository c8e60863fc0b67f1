"""The `keyphrases` task: key phrase extraction, by the rules of the OpenKP benchmark."""
