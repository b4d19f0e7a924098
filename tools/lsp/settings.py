"""The client's settings, checked, and what they mean for one file."""

import json
import math
import os
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from ascemu.isa import Chip, InputError, load_chip, nearest_or_all

from ..launch import Request

SECTION = "ascemu"
_OF_A_KERNEL = ("chip", "defines", "include", "args", "blocks")
_NAMES = (*_OF_A_KERNEL, "files", "timeout")
_TIMEOUT = 30


def own_section(given: Any) -> Any:
    """Some clients put a server's settings under its name, and some do not."""
    return given[SECTION] if isinstance(given, dict) and SECTION in given else given


def is_for_others(given: Any) -> bool:
    """Whether it holds nothing, or only the sections of other servers, which some clients send to all."""
    if not isinstance(given, dict):
        return not given
    return all(key not in (SECTION, *_NAMES) and isinstance(value, dict) for key, value in given.items())


class Settings:
    """Later `layers` replace the settings of earlier ones. Paths start at `root`. Raises `InputError`."""

    def __init__(self, root: str, *layers: Any) -> None:
        self._root = root
        self.given = {name: value for layer in layers for name, value in _table(SECTION, layer).items()}
        _check_names(self.given, _NAMES)
        self.chips: dict[str | None, Chip | None] = {None: None}
        self.timeout: float = self.given.get("timeout", _TIMEOUT)
        if not _is_number(self.timeout) or not 0 < self.timeout < math.inf:
            raise _wrong("timeout", "a number of seconds above 0", self.timeout)
        self._common = self._fields(self.given)
        self._by_pattern = {}
        for pattern, entry in _table("files", self.given.get("files")).items():
            if not PurePath(pattern).parts:
                raise _wrong("a key of files", 'a pattern such as "add*.s"', pattern)
            table = _table(f"the entry {pattern} of files", entry)
            _check_names(table, _OF_A_KERNEL)
            self._by_pattern[pattern] = self._fields(table)

    def request(self, file: str) -> Request:
        fields = dict(self._common)
        for pattern, own in self._by_pattern.items():
            if PurePath(file).match(pattern):
                fields |= own
        return Request(file, **fields)

    def _fields(self, table: Mapping[str, Any]) -> dict[str, Any]:
        """Those of a `Request`."""
        fields: dict[str, Any] = {}
        if "chip" in table:
            fields["chip"] = self._chip(table["chip"])
        if "defines" in table:
            fields["defines"] = {name: _define(name, it) for name, it in _table("defines", table["defines"]).items()}
        if "include" in table:
            fields["include"] = self._folders(table["include"])
        if "args" in table:
            fields["arguments"] = {name: self._argument(name, it) for name, it in _table("args", table["args"]).items()}
        if "blocks" in table:
            blocks = fields["blocks"] = table["blocks"]
            if type(blocks) is not int or blocks < 1:
                raise _wrong("blocks", "a whole number above 0", blocks)
        return fields

    def _path(self, name: str) -> str:
        return os.path.join(self._root, os.path.expanduser(name))

    def _chip(self, name: Any) -> str:
        if not isinstance(name, str):
            raise _wrong("chip", "a chip's name or file", name)
        found = self._path(name) if name.lower().endswith(".toml") else name
        self.chips[found] = load_chip(found)
        return found

    def _folders(self, names: Any) -> tuple[str, ...]:
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise _wrong("include", "a list of folders", names)
        folders = tuple(map(self._path, names))
        for folder in folders:
            if not os.path.isdir(folder):
                raise InputError(f"include has {folder}, but there is no such folder")
        return folders

    def _argument(self, name: str, value: Any) -> str:
        """As it would be typed after `--arg NAME=`."""
        if isinstance(value, str):
            return self._path(value) if os.path.splitext(value)[1][1:].isalpha() else value
        if not _is_number(value) and not isinstance(value, list):
            raise _wrong(f"the argument {name}", "a number, a list of numbers or a file", value)
        return json.dumps(value)


def _define(name: str, value: Any) -> str:
    if not _is_number(value) and not isinstance(value, str):
        raise _wrong(f"the define {name}", "a number or an expression", value)
    return str(value)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _table(what: str, value: Any) -> dict[str, Any]:
    """Null stands for a setting that is not given, and Lua's empty table arrives as a list."""
    if value is None or value == []:
        return {}
    if not isinstance(value, dict):
        raise _wrong(what, "an object of names and values", value)
    return {name: entry for name, entry in value.items() if entry is not None}


def _check_names(table: Mapping[str, Any], names: tuple[str, ...]) -> None:
    for name in table:
        if name not in names:
            raise InputError(f"there is no setting {name!r}{nearest_or_all(name, names)}")


def _wrong(what: str, wanted: str, value: Any) -> InputError:
    return InputError(f"{what} must be {wanted}, not {json.dumps(value)[:80]}")
