"""A harness's JSON, checked against the schema of what is read from it."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from nlpeval.inputs.files.source import Source

Schema = TypeVar("Schema", bound=BaseModel)


def parsed(schema: type[Schema], data: bytes, source: Source, line: int | None = None) -> Schema:
    try:
        return schema.model_validate_json(data.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
        problem = f"this is not as its harness writes it ({cause}). Give the log unedited."
        raise source.error(problem, line) from None
