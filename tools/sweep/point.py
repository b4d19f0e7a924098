"""One point of a sweep. This is what runs in a worker, so all that goes in and out can be pickled."""

import copyreg
import os
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeAlias

from ascemu import kernels
from ascemu.asm import builder
from ascemu.emu import Result
from ascemu.isa import AssemblyError, Chip, Diagnostic, InputError, Instruction, Kernel, Statement

from ..coverage import line_counts
from ..jobs import AnyKernel, load_any, prepare_any
from ..launch import Request, choose_chip
from .grid import Axis

Made: TypeAlias = Kernel | builder.Builder
Settings = Sequence[tuple[Axis, Any]]


@dataclass
class Outcome:
    index: int
    status: str
    """`ok`; `error` if the run found one or the check failed; `refused` if the source or an argument is wrong at
    this point; `crashed` if its worker died or Python raised something else."""
    message: str = ""
    cycles: int | None = None
    time_us: float | None = None
    instructions: int | None = None
    errors: int = 0
    warnings: int = 0
    codes: tuple[str, ...] = ()
    point: dict[str, Any] = field(default_factory=dict)


@dataclass
class Report:
    """An outcome, with the bulky parts that the sweep merges and then drops."""

    outcome: Outcome
    diagnostics: list[Diagnostic] = field(default_factory=list)
    coverage: dict[str, dict[int, int]] = field(default_factory=dict)
    caveat: str = ""


def crashed(index: int, why: str | BaseException) -> Report:
    message = why if isinstance(why, str) else f"{type(why).__name__}: {why}"
    return Report(Outcome(index, "crashed", message))


@dataclass
class Template:
    """What all points share."""

    request: Request
    made: Made | Callable[..., Made] | None = None
    """Instead of the request's file."""
    given: Mapping[str, Any] = field(default_factory=dict)
    """Arguments that are not text."""
    check: Callable[[dict[str, Any], Result], object] | None = None
    folder: str = field(default_factory=os.getcwd)

    def __call__(self, index: int, settings: Settings) -> Report:
        try:
            return self._run(index, settings)
        except AssemblyError as error:
            return Report(Outcome(index, "refused", str(error).partition("\n")[0]), error.diagnostics[:1])
        except InputError as error:
            return Report(Outcome(index, "refused", str(error)))
        except (Exception, SystemExit) as error:
            at = traceback.extract_tb(error.__traceback__)[-1]
            return crashed(index, f"{type(error).__name__}: {error} ({os.path.basename(at.filename)}:{at.lineno})")

    def _run(self, index: int, settings: Settings) -> Report:
        request, given = self.at(settings)
        job = prepare_any(request, self.load(request), given)
        result = job.run(progress=None)
        errors, found = result.errors, result.diagnostics
        outcome = Outcome(index, "error" if errors else "ok", next((d.message for d in errors or found), ""))
        outcome.cycles, outcome.time_us, outcome.instructions = result.cycles, result.time_us, result.instructions
        outcome.errors, outcome.warnings = len(errors), len(found) - len(errors)
        outcome.codes = tuple(sorted({diagnostic.code for diagnostic in found}))
        if self.check and not errors and (objection := self._objection(job.arguments, result)):
            outcome.status, outcome.message = "error", objection
        return Report(outcome, found, line_counts(result), result.chip.caveat)

    def _objection(self, arguments: dict[str, Any], result: Result) -> str:
        assert self.check
        try:
            verdict = self.check(arguments, result)
        except AssertionError as error:
            return "the check failed" + (str(error) and f": {' '.join(str(error).split())[:200]}")
        return "" if verdict is None or verdict else "the check failed"

    def at(self, settings: Settings) -> tuple[Request, dict[str, Any]]:
        """A point's request, and its arguments that are not text."""

        def of(kind: str) -> dict[str, Any]:
            return {axis.name: value for axis, value in settings if axis.kind == kind}

        base, arguments = self.request, of("arg")
        request = replace(
            base,
            figures={**base.figures, **{name: str(value) for name, value in of("figure").items()}},
            defines={**base.defines, **of("define")},
            arguments={**base.arguments, **{name: text for name, text in arguments.items() if isinstance(text, str)}},
            **(of("blocks") | of("chip") | of("seed")),
        )
        given = {**self.given, **{name: value for name, value in arguments.items() if not isinstance(value, str)}}
        return request if os.getcwd() == self.folder else self._from_afar(request), given

    def _from_afar(self, request: Request) -> Request:
        """A worker of a cluster has a working folder of its own."""

        def full(name: str) -> str:
            path = os.path.join(self.folder, name)
            is_bundled = name in kernels.names() and not os.path.isfile(path)
            # A file for a C++ kernel may have its type and shape after it.
            exists = any(
                file and os.path.lexists(os.path.join(self.folder, file)) for file in (name, name.rpartition(":")[0])
            )
            return path if exists and not is_bundled else name

        return replace(
            request,
            kernel=full(request.kernel),
            chip=full(request.chip) if request.chip and request.chip.lower().endswith(".toml") else request.chip,
            include=tuple(map(full, request.include)),
            arguments={name: full(text) for name, text in request.arguments.items()},
        )

    def load(self, request: Request) -> tuple[AnyKernel, Chip]:
        if self.made is None:
            return load_any(request)
        made, defines = self.made, dict(request.defines)
        if not isinstance(made, Made):
            made, defines = made(**defines), {}
        chip = choose_chip(request.chip or getattr(made, "chip", None), request.figures)
        if isinstance(made, builder.Builder):
            return made.build(defines=defines, chip=chip), chip
        if not isinstance(made, Kernel):
            raise InputError(f"the function must return a Builder or a Kernel, not {type(made).__name__}")
        if defines:
            raise InputError("an assembled kernel has no constants left to define; pass its file or its builder")
        return made, chip


def _statement(instruction: Instruction, form: int, *rest: Any) -> Statement:
    return Statement(instruction, instruction.forms[form], *rest)


def _reduce(statement: Statement) -> tuple[Any, ...]:
    instruction, form, *rest = (getattr(statement, each.name) for each in fields(statement))
    return _statement, (instruction, instruction.forms.index(form), *rest)


copyreg.pickle(Statement, _reduce)  # many forms are classes that a function makes, which pickle cannot name
