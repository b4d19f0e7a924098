"""The command line of the vendor's compiler."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from ascemu.isa import InputError, decode_text

from ..dialect.kinds import Kind

_SOURCES = (".cpp", ".cc", ".cxx", ".c", ".asc", ".cce")
_DEVICE_LANGUAGES = ("asc", "cce")
_WITH_VALUE = ("-isystem", "-iquote", "-include", "-mllvm", "-MF", "-MT", "-MQ", "-I", "-D", "-U", "-o", "-x")
"""The value is attached, or is the next word."""
_LINKER_WITH_VALUE = ("-L", "-l", "-Xlinker", "-u", "-z", "-T")
_FOR_LINKER = "-l* -L* -Wl,* -shared -static-lib* -s -pthread -rdynamic -pie -no-pie -fuse-ld=*"
_WITHOUT_EFFECT = """
    -O* -g* -w -W* -f* -m* -std=* --std=* -pipe -pedantic* -dc -MP -Xhost-* -Xaicore-* --gcc-toolchain=* --sanitizer
    --run-mode=npu --run-mode=sim --cce-fatobj-link --cce-pto-enable --cce-enable-print --cce-enable-sanitizer
    --cce-mask-opt --cce-ignore-always-inline=* --cce-disable-kernel-global-attr-check --cce-simd-vf-fusion=*
    --enable-simt --cce-res-usage --cce-aicore-lang --asc-aicore-lang --cce-soc-core-type=*
"""
"""They tune the code that is generated, or ask for what is always done here."""
_ONLY_THE_VENDORS = "--cce* --npu* --run-mode* --sanitizer -xasc -xcce -dc"
_FUNCTION_AUTO_SYNC = {"off": False, "false": False, "fused": False, "global": True}
"""Under `fused` the author still writes the barriers within each function."""
_BY_NAME = "--ascemu-launch-by-name"


@dataclass
class Flags:
    is_for_device: bool = False
    """Otherwise the host's compiler can take the whole line."""
    words: list[str] = field(default_factory=list)
    """That line."""
    sources: list[str] = field(default_factory=list)
    for_linker: list[str] = field(default_factory=list)
    """With the sources, in their places."""
    output: str | None = None
    is_compile_only: bool = False
    include: list[str] = field(default_factory=list)
    system_include: list[str] = field(default_factory=list)
    forced: list[str] = field(default_factory=list)
    defines: dict[str, str] = field(default_factory=dict)
    architecture: str | None = None
    """As it was given, such as `dav-2201` or `dav-c220`."""
    chip: str | None = None
    kind: Kind | None = None
    auto_sync: bool = True
    function_auto_sync: bool | None = None
    """Whether the compiler is to insert the barriers within vector functions, if the line says."""
    by_name: bool = False
    wants_dependencies: bool = False
    dependency_file: str | None = None
    dependency_target: str | None = None


def parse(arguments: Sequence[str]) -> Flags:
    words = [word for word in _expanded(arguments) if not word.startswith("--gcc-toolchain=")]
    flags = Flags(words=words)
    flags.is_for_device = any(
        word.endswith((".asc", ".cce")) or word in _DEVICE_LANGUAGES or _matches(word, _ONLY_THE_VENDORS)
        for word in words
    )
    rest = iter(words if flags.is_for_device else ())
    for word in rest:
        if option := next((it for it in _WITH_VALUE if word.startswith(it)), None):
            _take_value(flags, option, word.removeprefix(option) or _value(word, rest))
        elif word in _LINKER_WITH_VALUE:
            flags.for_linker += [word, _value(word, rest)]
        elif word in ("--npu-arch", "--npu-soc"):
            _take(flags, f"{word}={_value(word, rest)}")
        else:
            _take(flags, word)
    return flags


def _expanded(arguments: Sequence[str]) -> Iterator[str]:
    """`@FILE` stands for the words in a file."""
    for word in arguments:
        if word.startswith("@"):
            yield from shlex.split(decode_text(Path(word[1:]).read_bytes()))
        else:
            yield word


def _value(option: str, rest: Iterator[str]) -> str:
    if (value := next(rest, None)) is None:
        raise InputError(f"{option} needs a value")
    return value


def _matches(word: str, patterns: str) -> bool:
    return any(fnmatchcase(word, pattern) for pattern in patterns.split())


def _take_value(flags: Flags, option: str, value: str) -> None:
    match option:
        case "-I" | "-iquote":
            flags.include.append(os.path.abspath(value))
        case "-isystem":
            flags.system_include.append(os.path.abspath(value))
        case "-include":
            flags.forced.append(os.path.abspath(value) if os.path.exists(value) else value)
        case "-D":
            name, sign, text = value.partition("=")
            flags.defines[name] = text if sign else "1"
        case "-U":
            flags.defines.pop(value, None)
        case "-o":
            flags.output = value
        case "-MF":
            flags.dependency_file = value
        case "-MT" | "-MQ":
            flags.dependency_target = value
        case "-mllvm" if value.lstrip("-").partition("=")[0] == "cce-vf-auto-sync":
            if (setting := value.partition("=")[2].lower()) not in _FUNCTION_AUTO_SYNC:
                raise InputError(f"the option -mllvm {value} is not emulated; it takes off, fused or global")
            flags.function_auto_sync = _FUNCTION_AUTO_SYNC[setting]
        case "-x" if value not in (*_DEVICE_LANGUAGES, "c++", "none"):
            raise InputError(f"the language {value!r} is not emulated")


def _take(flags: Flags, word: str) -> None:
    option, _, value = word.partition("=")
    if not word.startswith("-"):
        flags.for_linker.append(word)
        if word.endswith(_SOURCES):
            flags.sources.append(word)
    elif word == "-c":
        flags.is_compile_only = True
    elif word in ("-MD", "-MMD"):
        flags.wants_dependencies = True
    elif word == _BY_NAME:
        flags.by_name = True
    elif word == "--run-mode=cpu":
        flags.defines["ASCENDC_CPU_DEBUG"] = "1"
    elif option in ("--npu-arch", "--cce-aicore-arch"):
        flags.architecture, *kind = re.split(r"-(vec|cube)$", value)
        if kind:
            flags.kind = Kind.VECTOR if kind[0] == "vec" else Kind.CUBE
    elif option in ("--npu-soc", "--cce-soc-version"):
        flags.chip = value
    elif option == "--cce-auto-sync" and value in ("", "on", "off"):
        flags.auto_sync = value != "off"
    elif _matches(word, _FOR_LINKER):
        flags.for_linker.append(word)
    elif not _matches(word, _WITHOUT_EFFECT):
        raise InputError(f"the option {word} is not emulated; docs/projects.md lists those that are")
