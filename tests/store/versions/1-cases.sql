CREATE TABLE cases (
    owner TEXT NOT NULL,
    key TEXT NOT NULL,
    fields TEXT NOT NULL,
    PRIMARY KEY (owner, key));
INSERT INTO "cases" VALUES('','5f2c9a1e','{"name": ["Dates"], "lang": ["en"], "ref": ["We meet on 3 May."], "good": ["We meet on May 3."], "bad": ["We meet on 5 May."]}');
INSERT INTO "cases" VALUES('','negation','{"name": ["Not"], "lang": ["en"], "person": ["The first says the same in other words. The second denies it."], "why": ["Two small words reverse the meaning and cost less than two synonyms do."], "ref": ["I have a maroon car."], "good": ["I own a maroon automobile."], "bad": ["I do not have a maroon car."]}');
INSERT INTO "cases" VALUES('0123456789abcdef0123456789abcdef','negation','{"name": ["A visitor''s"], "lang": ["en"], "person": ["The first says the same in other words. The second denies it."], "why": ["Two small words reverse the meaning and cost less than two synonyms do."], "ref": ["I have a maroon car."], "good": ["I own a maroon automobile."], "bad": ["I do not have a maroon car."]}');
