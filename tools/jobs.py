"""A request made into a job, for a kernel in any language. The C++ side is imported only when it is needed."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from ascemu.isa import Chip, Kernel

from .launch import Job, Request, is_cpp, load_source, prepare

if TYPE_CHECKING:
    from .cpp.job import Built, CppJob

AnyKernel: TypeAlias = "Kernel | Built"
AnyJob: TypeAlias = "Job | CppJob"


def load_any(request: Request) -> tuple[AnyKernel, Chip]:
    if not is_cpp(request.kernel):
        return load_source(request)
    from .cpp.job import load_cpp

    return load_cpp(request)


def prepare_any(
    request: Request, source: tuple[AnyKernel, Chip] | None = None, given: Mapping[str, Any] | None = None
) -> AnyJob:
    """As `launch.prepare`."""
    request.options()  # a slip there is refused before anything is built
    kernel, chip = source or load_any(request)
    if isinstance(kernel, Kernel):
        return prepare(request, (kernel, chip), given)
    from .cpp.job import prepare_cpp

    return prepare_cpp(request, kernel, chip, given or {})
