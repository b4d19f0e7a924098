"""For the commands that take a kernel in any language."""

from typing import TYPE_CHECKING, TypeAlias

from ...front import is_cpp
from ...launch import Job, Request, prepare

if TYPE_CHECKING:
    from ...cpp.job import CppJob

AnyJob: TypeAlias = "Job | CppJob"


def prepare_any(request: Request) -> AnyJob:
    if not is_cpp(request.kernel):
        return prepare(request)
    from ...cpp.job import prepare_cpp  # a run of assembly starts sooner without it

    return prepare_cpp(request)
