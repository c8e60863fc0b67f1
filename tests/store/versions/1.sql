BEGIN TRANSACTION;
CREATE TABLE analyses (
        id TEXT PRIMARY KEY,
        task TEXT NOT NULL,
        title TEXT NOT NULL,
        changed REAL NOT NULL,
        request TEXT NOT NULL,
        view TEXT NOT NULL);
INSERT INTO "analyses" VALUES('cb68520319345d8beea4b3c656fbb661','classify','old and new on gold.csv',1.79821012400235772134e+09,'{"files": {"gold": [{"name": "gold.csv", "sha256": "0cf1edf330b03992937c0d741a7e9ece2f4686d999b2c0aefc5dc056ffc7aa25"}]}, "options": {"columns": {"label": ["truth"]}, "seed": 7}, "task": "classify", "systems": [{"files": {"predictions": [{"name": "old.csv", "sha256": "2e7df2f9300c0fce29f01ee96e6ac32c088b8733cd01d946509ffa51027b2141"}]}, "name": "old"}, {"files": {"predictions": [{"name": "new.csv", "sha256": "820dc7e9524e33dd7bbab147e7c5a0fc5319c6786b7453e43b06477631e59b2f"}]}, "options": {"labels": ["pos", "neg"]}, "name": "new"}]}','{"metric": "accuracy", "system": "new", "baseline": "old", "tabs": ["slices"], "choices": {"Feature": "length"}, "selection": [{"feature": "text", "relation": "mentions", "value": "film"}, {"feature": "accuracy", "relation": "is changed", "value": "better", "system": "new"}], "picked": [{"feature": "accuracy", "relation": "is changed", "value": "better", "system": "new"}], "order": "random", "page": 2}');
CREATE TABLE files (
        analysis TEXT NOT NULL REFERENCES analyses ON DELETE CASCADE,
        sha256 TEXT NOT NULL,
        bytes INTEGER NOT NULL,
        PRIMARY KEY (analysis, sha256));
INSERT INTO "files" VALUES('cb68520319345d8beea4b3c656fbb661','2e7df2f9300c0fce29f01ee96e6ac32c088b8733cd01d946509ffa51027b2141',38);
INSERT INTO "files" VALUES('cb68520319345d8beea4b3c656fbb661','820dc7e9524e33dd7bbab147e7c5a0fc5319c6786b7453e43b06477631e59b2f',30);
INSERT INTO "files" VALUES('cb68520319345d8beea4b3c656fbb661','0cf1edf330b03992937c0d741a7e9ece2f4686d999b2c0aefc5dc056ffc7aa25',90);
CREATE TABLE notes (
        analysis TEXT NOT NULL REFERENCES analyses ON DELETE CASCADE,
        example TEXT NOT NULL,
        note TEXT NOT NULL,
        PRIMARY KEY (analysis, example));
INSERT INTO "notes" VALUES('cb68520319345d8beea4b3c656fbb661','c#2997ccdf','Two
lines.');
CREATE TABLE tags (
        analysis TEXT NOT NULL REFERENCES analyses ON DELETE CASCADE,
        example TEXT NOT NULL,
        tag TEXT NOT NULL,
        PRIMARY KEY (analysis, example, tag));
INSERT INTO "tags" VALUES('cb68520319345d8beea4b3c656fbb661','a#a33f836c','negation');
INSERT INTO "tags" VALUES('cb68520319345d8beea4b3c656fbb661','a#a33f836c','否定');
INSERT INTO "tags" VALUES('cb68520319345d8beea4b3c656fbb661','c#2997ccdf','sarcasm');
COMMIT;
PRAGMA user_version = 1;
