"""Write the key phrase sample's predictions: TF-IDF, and MiniLM similarity to the page."""

import json
import re

import torch
from models import DATA, batches, encode, load
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from transformers import AutoModel

FOLDER = DATA / "keyphrases"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
BEST = 5
# "wi-fi", "children's" and "3.2" stay whole; punctuation is a token, so no phrase crosses it.
TOKEN = re.compile(r"\w+(?:[-'.:]\w+)*|\S")


def candidates(text: str) -> list[str]:
    """The 1-3-grams with no stop word at either end, repeats included for TF-IDF to count."""
    tokens = TOKEN.findall(text.lower())
    grams = (tokens[i : i + n] for n in (1, 2, 3) for i in range(len(tokens) - n + 1))
    return [
        " ".join(gram)
        for gram in grams
        if all(token[0].isalnum() for token in gram)
        and ENGLISH_STOP_WORDS.isdisjoint((gram[0], gram[-1]))
    ]


def tfidf(texts: list[str]) -> list[dict[str, float]]:
    vectorizer = TfidfVectorizer(analyzer=candidates)
    weights = vectorizer.fit_transform(texts).toarray()
    return [
        {phrase: row[vectorizer.vocabulary_[phrase]] for phrase in candidates(text)}
        for text, row in zip(texts, weights, strict=True)
    ]


@torch.inference_mode()
def embed(texts: list[str]) -> torch.Tensor:
    """Unit vectors, mean-pooled over the tokens because the model was trained that way."""
    tokenizer, model = load(ENCODER, AutoModel)
    vectors = torch.empty(len(texts), model.config.hidden_size)
    for batch in batches(texts):
        inputs = encode(tokenizer, [texts[i] for i in batch])
        mask = inputs["attention_mask"].unsqueeze(-1)
        vectors[batch] = (model(**inputs).last_hidden_state * mask).sum(1) / mask.sum(1)
    return torch.nn.functional.normalize(vectors)


def minilm(text: str) -> dict[str, float]:
    phrases = list(dict.fromkeys(candidates(text)))
    return dict(zip(phrases, (embed(phrases) @ embed([text])[0]).tolist(), strict=True))


def write(name: str, urls: list[str], scores: list[dict[str, float]]) -> None:
    with (FOLDER / f"{name}.jsonl").open("w", encoding="utf-8") as file:
        for url, page in zip(urls, scores, strict=True):
            # TF-IDF ties often on short pages; a stable sort prefers shorter, then earlier phrases.
            best = sorted(page, key=page.__getitem__, reverse=True)[:BEST]
            record = {"url": url, "KeyPhrases": [phrase.split() for phrase in best]}
            file.write(json.dumps(record, ensure_ascii=False) + "\n")


def main() -> None:
    lines = (FOLDER / "gold.jsonl").read_text(encoding="utf-8").splitlines()
    pages = [json.loads(line) for line in lines]
    urls, texts = [page["url"] for page in pages], [page["text"] for page in pages]
    write("tfidf", urls, tfidf(texts))
    write("minilm", urls, [minilm(text) for text in texts])


if __name__ == "__main__":
    main()
