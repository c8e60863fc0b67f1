"""The store's folder, and the secret token that identifies its owner."""

import os
import secrets
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_data_dir

_TOKEN_LENGTH = 48


def home_folder() -> Path:
    """Return `NLPEVAL_HOME`, or else the system's data folder for nlpeval."""
    home = os.environ.get("NLPEVAL_HOME") or user_data_dir("nlpeval", False)
    return Path(home).expanduser().absolute()


@cache
def owner_token(folder: Path) -> str:
    """Return the owner's token, creating it on first use in a file that only they can read.

    If the folder cannot be written, the token lasts as long as this process.
    """
    path, token = folder / "token", secrets.token_hex(_TOKEN_LENGTH // 2)
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        if len(stored := path.read_bytes().hex()) == _TOKEN_LENGTH:
            return stored
        path.write_bytes(bytes.fromhex(token))
    return token
