"""The folder that stands for the vendor's toolkit. Build trees remember its paths, so those never change."""

import hashlib
import json
import os
import shlex
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from ascemu.isa import DEFAULT_CHIP, Chip, InputError, chip_names, load_chip, refuse_unspecified

from ...launch import choose_chip
from ..platform import FULL_NAMES
from ..sources import HERE, INCLUDE, Sources
from ..toolchain import cache, library, uncovered
from ..toolchain.compiler import find_compiler
from ..toolchain.steps import BUILT_IN, SHARED_RUNTIME, Steps
from ..toolchain.target import target_of

_OURS = Path(__file__).parent
_CHIP = "ASCEMU_CHIP"
_HOME_VARIABLES = ("ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME", "ASCEND_INSTALL_PATH")
_HOST_HEADERS = ("acl", "aclnn", "ascemu", "kernel_tiling", "library", "opdev", "platform", "runtime", "tiling")
"""The folders of ours that the host's own compiler may read."""
_REFUSED_HEADERS = ("acl/acl_rt_compile.h", "acl/acl_mdl.h", "acl/acl_op.h", "acl/acl_op_compiler.h", "acl/acl_prof.h")
"""The host's own compiler would only say that they are missing."""
_FAMILIES = ("910b", "910_93", "950dt")
_OTHER_NAMES = {
    "950": "950pr", "910_95": "950pr", "310P": "310p3", "310B": "310b1", "910": "910a",
    # These differ only in their clocks.
    "310P5": "310p3", "310P7": "310p3", "910ProA": "910a", "910PremiumA": "910a",
} | {full: name for name, full in FULL_NAMES.items()}  # fmt: skip
_COMPILER_FOLDERS = ("bin", "compiler/ccec_compiler/bin", "tools/bisheng_compiler/bin")
_CMAKE_PLACES = {
    "ASC": ["lib/cmake/ASC"],
    "ascendc": ["tools/tikcpp/ascendc_kernel_cmake", "compiler/tikcpp/ascendc_kernel_cmake"],
    "tikicpulib": ["tools/tikicpulib/lib/cmake", "lib/cmake/tikicpulib"],
}
"""By folder in cmake/."""
_PACKAGE = {
    "METADATA": "Metadata-Version: 2.1\nName: torch_npu\nVersion: 2.0\n",
    "entry_points.txt": "[torch.backends]\ntorch_npu = torch_npu:_autoload\n",
}
"""With these, `import torch` is enough, as it is with the vendor's package."""


def folder() -> Path:
    installation = hashlib.sha256(os.fsencode(f"{sys.executable} {HERE}")).hexdigest()[:8]
    return cache.folder() / f"toolkit-{installation}"


def link_flags() -> list[str]:
    libraries = str(folder() / "lib64")
    return [f"-L{libraries}", "-Xlinker", "-rpath", "-Xlinker", libraries, "-lascemu", "-pthread"]


def environment(chip: str | None, figures: Mapping[str, str]) -> dict[str, str]:
    """What to add to a command's. The two are the options of `ascemu env`."""
    home = folder()
    paths = {"PATH": "bin", "LD_LIBRARY_PATH": "lib64", "LIBRARY_PATH": "lib64", "CMAKE_PREFIX_PATH": ""}
    paths["PYTHONPATH"] = "python"
    added = {name: os.pathsep.join(filter(None, [str(home / it), os.environ.get(name)])) for name, it in paths.items()}
    if chip and chip.endswith(".toml"):
        chip = os.path.abspath(os.path.expanduser(chip))
    added[_CHIP] = json.dumps(
        [chip or chip_named(os.environ.get("SOC_VERSION")), dict(figures)] if chip or figures else None
    )
    return added | dict.fromkeys(_HOME_VARIABLES, str(home)) | {"ASCEMU_CACHE": str(cache.folder().parent)}


def chosen_chip() -> Chip | None:
    """The one that the options of the enclosing `ascemu env` choose."""
    chosen = json.loads(os.environ.get(_CHIP, "null"))
    return choose_chip(*chosen) if chosen else None


def chip_named(version: str | None) -> str:
    """The bundled chip for a project's `SOC_VERSION`, which may name only a family, as `ascend910b` does."""
    start = (version or DEFAULT_CHIP).lower().removeprefix("ascend")
    start = next((name for other, name in _OTHER_NAMES.items() if other.lower() == start), start)
    refuse_unspecified(start)
    names = [name for name in chip_names() if name == start or (start in _FAMILIES and name.startswith(start))]
    if not names:
        raise InputError(f"the project asks for {version}, but the chips are {', '.join(chip_names())}")
    return min(names)


def lay_out() -> None:
    """Each file that is missing or out of date is replaced whole, since other commands may be running."""
    home = folder()
    for name, contents in _files():
        path = home / name
        if isinstance(contents, Path):
            if path.is_symlink() and path.readlink() == contents:
                continue
        elif path.is_file() and path.read_bytes() == contents:
            continue
        with cache.scratch_folder() as scratch:
            if isinstance(contents, Path):
                (scratch / "new").symlink_to(contents)
            else:
                (scratch / "new").write_bytes(contents)
                (scratch / "new").chmod(0o755)
            path.parent.mkdir(parents=True, exist_ok=True)
            (scratch / "new").replace(path)


def _files() -> Iterator[tuple[str, bytes | Path]]:
    """By their paths in the folder: their contents, or what they link to."""
    home, target = folder(), target_of(load_chip())
    for name, command in {"bisheng": "bisheng", "ccec": "bisheng", "ascemu-torch-backend": "torch"}.items():
        # With -P, since the project's own folder may hold modules with the names of ours.
        script = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m ascemu stand-in {command} "$@"\n'
        yield from ((f"{place}/{name}", script.encode()) for place in _COMPILER_FOLDERS)
    for name in ("set_env.sh", "bin/setenv.bash"):
        yield name, b"# `ascemu env` has set the variables already.\n"
    yield from ((name, Path(".")) for name in ("latest", "x86_64-linux", "aarch64-linux"))
    yield from ((f"runtime/{name}", Path("..", name)) for name in ("include", "lib64"))

    yield f"lib64/{SHARED_RUNTIME}", Steps(find_compiler(), target, Sources()).shared_runtime().read_bytes()
    yield from ((f"lib64/lib{name}.so", Path(SHARED_RUNTIME)) for name in (*BUILT_IN, "torch_npu"))

    for root, names in ((INCLUDE, _HOST_HEADERS), (target.common_folder, ["ascemu"]), (target.chip_folder, ["ascemu"])):
        for path in (path for name in names for path in (root / name).rglob("*.h")):
            # No one chooses among the library's headers for another compiler, so it gets them all.
            if b"#ifdef ASCEMU_LIBRARY" in (text := path.read_bytes()):
                text = b"#define ASCEMU_LIBRARY\n" + text
            yield f"include/{path.relative_to(root)}", text
    yield from ((f"include/{name}", text.encode()) for name, text in library.including(library.provided()).items())

    yield "include/register/tilingdata_base.h", b'#include "tiling/tiling_api.h"\n'
    yield "include/graph/tensor.h", b'#include "library/host/tensor_shape.h"\n'
    yield "include/securec.h", b'#include "ascemu/securec.h"\n'
    for name in _REFUSED_HEADERS:
        yield f"include/{name}", f'#error "{uncovered.explained(name)}"\n'.encode()

    for package, places in _CMAKE_PLACES.items():
        for path in (_OURS / "cmake" / package).iterdir():
            yield from ((f"{place}/{path.name}", path.read_bytes()) for place in places)
    chips = ";".join([*chip_names(), *_OTHER_NAMES])
    yield "lib/cmake/ascemu.cmake", (_OURS / "cmake" / "ascemu.cmake").read_bytes().replace(b"@CHIPS@", chips.encode())

    for path in (_OURS / "torch_npu").rglob("*"):
        if path.suffix in (".py", ".h"):
            yield f"python/{path.relative_to(_OURS)}", path.read_bytes()
    yield "python/torch_npu/lib", home / "lib64"
    yield "python/torch_npu/include/acl", home / "include" / "acl"
    yield "python/torch_npu/include/ascemu/guest.h", INCLUDE / "ascemu" / "guest.h"
    yield from ((f"python/torch_npu-2.0.dist-info/{name}", text.encode()) for name, text in _PACKAGE.items())
