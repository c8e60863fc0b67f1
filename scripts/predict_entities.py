"""Write the named entity sample's predictions: spaCy's small English pipeline, and BERT."""

import json

import spacy
import torch
from models import DATA, load
from spacy.tokens import Doc
from transformers import AutoModelForTokenClassification

FOLDER = DATA / "entities"
BERT = "dslim/bert-base-NER"
# From OntoNotes' types to CoNLL-2003's, which has none for dates and numbers.
CONLL_TYPES = {
    "PERSON": "PER",
    "ORG": "ORG",
    **dict.fromkeys(["GPE", "LOC", "FAC"], "LOC"),
    **dict.fromkeys(["NORP", "LANGUAGE", "EVENT", "WORK_OF_ART", "LAW", "PRODUCT"], "MISC"),
}


def spacy_tags(nlp: spacy.Language, words: list[str]) -> list[str]:
    """Tag the words as they are, without spaCy's own tokenizer."""
    return [
        f"{token.ent_iob_}-{CONLL_TYPES[token.ent_type_]}"
        if token.ent_type_ in CONLL_TYPES
        else "O"
        for token in nlp(Doc(nlp.vocab, words))
    ]


@torch.inference_mode()
def bert_tags(words: list[str]) -> list[str]:
    """Give each word the tag of its first subword."""
    tokenizer, model = load(BERT, AutoModelForTokenClassification)
    inputs = tokenizer(words, is_split_into_words=True, return_tensors="pt")
    best = model(**inputs).logits[0].argmax(-1).tolist()
    firsts = (inputs.word_ids().index(word) for word in range(len(words)))
    return [model.config.id2label[best[first]] for first in firsts]


def write(name: str, ids: list[str], tags: list[list[str]]) -> None:
    with (FOLDER / f"{name}.jsonl").open("w", encoding="utf-8") as file:
        for sentence, predicted in zip(ids, tags, strict=True):
            file.write(json.dumps({"id": sentence, "ner_tags": predicted}) + "\n")


def main() -> None:
    lines = (FOLDER / "gold.jsonl").read_text(encoding="utf-8").splitlines()
    sentences = [json.loads(line) for line in lines]
    ids, tokens = [each["id"] for each in sentences], [each["tokens"] for each in sentences]
    nlp = spacy.load("en_core_web_sm")
    write("spacy-sm", ids, [spacy_tags(nlp, words) for words in tokens])
    write("bert-base-ner", ids, [bert_tags(words) for words in tokens])


if __name__ == "__main__":
    main()
