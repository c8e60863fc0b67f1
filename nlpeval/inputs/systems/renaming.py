"""Renaming and removing systems that share one table.

Such systems have no file of their own to rename or remove, so two options do that.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from nlpeval.core.notices import InputError, SetOption
from nlpeval.core.options import ManyOf
from nlpeval.core.request import Request
from nlpeval.utils.wording import listed, quoted

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class _NewNames(ManyOf):
    """An option that holds renamings as `OLD=NEW`. Either name may itself contain `=`."""

    def from_python(self, value: str | Iterable[str]) -> tuple[str, ...]:
        if isinstance(value, Mapping):
            return tuple(f"{old}={new}" for old, new in value.items())
        return super().from_python(value)


RENAME = _NewNames(
    name="rename",
    label="New names",
    help="Rename a system that shares a table with other systems. Write OLD=NEW.",
    default=(),
    usual=dict,
)
WITHOUT = ManyOf(
    name="without",
    label="Removed systems",
    help="Leave out one of the systems in a table. Use its name in the table.",
    default=(),
    usual=dict,
)
TABLE_SYSTEM_OPTIONS = (RENAME, WITHOUT)


def rename_and_remove(systems: Mapping[str, T], request: Request) -> dict[str, T]:
    """Apply the request's removals and renamings to the systems."""
    removed, renamings = request.get(WITHOUT), request.get(RENAME)
    old_names = {word: _old_name(word, systems) for word in renamings}
    for option, unknown in (
        (WITHOUT, [name for name in removed if name not in systems]),
        (RENAME, [word for word, old in old_names.items() if old is None]),
    ):
        if unknown:
            raise _no_such_system(option, unknown, request, list(systems))
    new_names = {old: word.removeprefix(f"{old}=").strip() for word, old in old_names.items()}
    kept = [(new_names.get(name, name), systems[name]) for name in systems if name not in removed]
    if systems and not kept:
        raise InputError("Every system is left out. Keep one.", SetOption(WITHOUT.name, ()))
    names = [name for name, _ in kept]
    if "" in new_names.values():
        raise InputError("A system needs a name. Write OLD=NEW.", SetOption(RENAME.name, ()))
    if repeated := [name for name in names if names.count(name) > 1]:
        message = f"Two systems are named {quoted(repeated[0])}. Give each its own name."
        raise InputError(message, SetOption(RENAME.name, ()))
    return dict(kept)


def _old_name(word: str, names: Iterable[str]) -> str | None:
    return max((name for name in names if word.startswith(f"{name}=")), key=len, default=None)


def _no_such_system(
    option: ManyOf, unknown: Sequence[str], request: Request, names: Sequence[str]
) -> InputError:
    advice = (
        f"Choose among {listed(names, 20)}."
        if names
        else "Every system has its own file, so rename or remove the file instead."
    )
    others = tuple(word for word in request.get(option) if word not in unknown)
    return InputError(
        f"{option.label}: {quoted(unknown[0])} does not name a system in your table. {advice}",
        SetOption(option.name, others),
    )


def shares_a_table(request: Request, name: str, names: Sequence[str]) -> bool:
    """Return whether a system is one of several in a table, and so has no file of its own."""
    is_one_of_several = len(request.systems) == 1 < len(names) + len(request.get(WITHOUT))
    return is_one_of_several or request.system(name) is None


def _name_in_table(request: Request, name: str) -> str:
    words = (word for word in request.get(RENAME) if word.endswith(f"={name}"))
    return next(words, name).removesuffix(f"={name}")


def _without_new_name(request: Request, name: str) -> Request:
    word = f"{_name_in_table(request, name)}={name}"
    return request.with_option(RENAME, tuple(each for each in request.get(RENAME) if each != word))


def with_new_name(request: Request, name: str, new: str) -> Request:
    """Return the request with a system renamed. `name` is the name that is currently shown."""
    original, request = _name_in_table(request, name), _without_new_name(request, name)
    if new == original:
        return request
    return request.with_option(RENAME, (*request.get(RENAME), f"{original}={new}"))


def left_out(request: Request, name: str) -> Request:
    """Return the request with one of a table's systems removed."""
    removed = dict.fromkeys((*request.get(WITHOUT), _name_in_table(request, name)))
    return _without_new_name(request, name).with_option(WITHOUT, tuple(removed))
