"""A kernel as a hunt sees it: the variables that may be chosen, and the request that a point stands for."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ascemu.emu import Margins, Result, resolve_shapes
from ascemu.isa import BLOCK_LIMIT, Alu, Chip, Diagnostic, Expression, InputError, Kernel, nearest_or_all, plural

from ..common.formulas import names_in, parse_formula
from ..common.values import parse_number
from ..jobs import AnyJob, AnyKernel, prepare_any
from ..launch import Request, no_argument
from .conditions import Conditions, names_of, parts_of
from .variables import Point, Variable, is_list

BLOCKS = "blocks"
SOME_BLOCKS = range(1, 9)
"""For a kernel that asks how many it has, and does not say."""
PLAIN_SIZE = 64


class Subject(ABC):
    start_up: float
    """The estimated seconds of a run that does nothing."""

    def __init__(self, request: Request, kernel: AnyKernel, chip: Chip, given: Mapping[str, Any]) -> None:
        """`given` has the arguments that are not text."""
        self.request, self.kernel, self.chip, self.given = request, kernel, chip, given
        self.variables: list[Variable] = []
        self.start: Point = ()
        """The usual arguments, which need not meet the conditions."""
        self.numbers: set[int] = set()
        """Those that may be the sizes of tiles."""
        self.assumptions: list[str] = []
        """What had to be guessed, for the user to read."""
        self.unsized: list[str] = []
        """The tensors that are made ample, since their size is not known."""
        self._conditions = Conditions([], [], {})
        self._blocks = ""
        """The name of the variable that gives them, if one does."""

    @abstractmethod
    def arguments(self, point: Point) -> dict[str, str]:
        """All that are text, as `run` takes them."""

    @abstractmethod
    def size(self, point: Point) -> int:
        """The bytes of its tensors. Raises `InputError` if it cannot be launched."""

    def values(self, point: Point) -> dict[str, int]:
        return {it.name: value for it, value in zip(self.variables, point, strict=True)}

    def request_at(self, point: Point) -> Request:
        blocks = self.values(point).get(self._blocks, self.request.blocks)
        return replace(self.request, arguments=self.arguments(point), blocks=blocks)

    def admitted(self, point: Point, keeping: int | None = None) -> Point | None:
        """The nearest point that the variables and the conditions allow."""
        allowed = tuple(it.nearest(value) for it, value in zip(self.variables, point, strict=True))
        return self._conditions.met_near(allowed, keeping)

    def job(self, point: Point) -> AnyJob:
        return prepare_any(self.request_at(point), (self.kernel, self.chip), self.given)

    def run(self, point: Point, margins: Margins | None, limit: int | None) -> tuple[AnyJob, Result]:
        job = self.job(point)
        return job, job.run(progress=None, margins=margins, instruction_limit=limit)

    def fault_in(self, error: InputError) -> list[Diagnostic]:
        """What a refusal shows to be wrong in the user's own code, if anything."""
        return []

    def describe(self, points: Sequence[Point]) -> list[str]:
        """What each variable was at some points."""
        lines = []
        for index, it in enumerate(self.variables):
            values, name = sorted({point[index] for point in points}), it.name.strip("()")
            if it.labels and any(it.labels):
                lines.append(f"{name}: {'; '.join(map(it.text, values))}")
            elif not it.labels and it.name != self._blocks:
                lines.append(f"{name}: {plural(len(values), 'value')} from {values[0]:,} to {values[-1]:,}")
        return lines

    def _add(self, variable: Variable, usual: int) -> None:
        self.variables.append(variable)
        self.start += (0 if variable.labels else variable.nearest(usual),)

    def _add_given(self, name: str, text: str, usual: int, option: str = "") -> None:
        try:
            self._add(Variable.of_text(name, text), usual)
        except InputError as error:
            raise InputError(f"{option or f'--arg {name}'}: {error}") from None

    def _add_blocks(self, text: str | None, names: Sequence[str], is_free: bool) -> None:
        """`names` are those of the arguments, and `is_free` says that the kernel suits any number."""
        name = "--blocks" if BLOCKS in names else BLOCKS
        if text is not None:
            self._add_given(name, text, SOME_BLOCKS[-1], "--blocks")
            counts = self.variables[-1]
            if counts.labels or not 1 <= counts.values[0] <= counts.values[-1] <= BLOCK_LIMIT:
                raise InputError(f"--blocks takes whole numbers from 1 to {BLOCK_LIMIT}")
        elif is_free:
            self._add(Variable(name, SOME_BLOCKS), SOME_BLOCKS[-1])
        else:
            return
        self._blocks = name

    def _require(self, own: Sequence[Expression], texts: Sequence[str], fixed: Mapping[str, int]) -> None:
        """The kernel's own conditions, and the user's."""
        known = [*(it.name for it in self.variables if not it.labels), *fixed]
        for name in (name for text in texts for name in names_in(text) if name not in known):
            raise InputError(f"--require: {name} is no whole number among the arguments{nearest_or_all(name, known)}")
        self._conditions = Conditions([*own, *map(parse_formula, texts)], self.variables, fixed)
        self.numbers |= self._conditions.numbers

    def _fixed_numbers(self, texts: Mapping[str, str]) -> dict[str, int]:
        numbers = {name: value for name, value in self.given.items() if isinstance(value, int)}
        for name, text in texts.items():
            try:
                if isinstance(value := parse_number(text), int):
                    numbers[name] = value
            except InputError:
                continue
        return numbers


class AssemblySubject(Subject):
    start_up = 0.006
    kernel: Kernel

    def __init__(
        self,
        request: Request,
        kernel: Kernel,
        chip: Chip,
        given: Mapping[str, Any],
        blocks: str | None,
        required: Sequence[str],
    ) -> None:
        super().__init__(request, kernel, chip, given)
        for name in (*request.arguments, *given):
            if name not in kernel.parameters and name not in kernel.tensors:
                raise no_argument(kernel, name)
        lists = {name: text for name, text in request.arguments.items() if name in kernel.parameters and is_list(text)}
        self._fixed = {name: text for name, text in request.arguments.items() if name not in lists}
        passed = {*self._fixed, *given}
        shown = names_of(*(size for name in passed & kernel.tensors.keys() for size in kernel.tensors[name].shape))
        usual = self._usual()
        for name, parameter in kernel.parameters.items():
            if name in lists:
                self._add_given(name, lists[name], int(usual.get(name, PLAIN_SIZE)))
            elif name in passed or name in shown:
                continue
            elif not parameter.dtype.is_float:
                value = int(usual.get(name, PLAIN_SIZE))
                self._add(Variable.of_type(name, parameter.dtype, value < 0), value)
            elif parameter.default is None:
                self._fixed[name] = "1.0"
                self.assumptions.append(f"{name} is 1.0")
        statements = [statement for code in kernel.code.values() for statement in code]
        asks = any(statement.instruction.mnemonic == "get_block_num" for statement in statements)
        self._add_blocks(blocks, [*kernel.parameters], asks and kernel.blocks == 1)

        cores = {name: chip.cores(kind) for name, kind in chip.arch.core_counts.items()}
        self._inferred = {name: value for name, value in usual.items() if name in shown or name in given}
        fixed = cores | {name: int(value) for name, value in self._inferred.items()} | self._fixed_numbers(self._fixed)
        self._require([it.condition for it in kernel.requirements], required, fixed)
        self.start_up += 8e-5 * len(statements)
        self.numbers |= {value for value in kernel.constants.values() if isinstance(value, int)}
        self.numbers |= {buffer.size for buffer in kernel.buffers.values()}
        arithmetic = (it for it in statements if isinstance(it.instruction.function, Alu))
        self.numbers |= {value for it in arithmetic for value in it.operands.values() if isinstance(value, int)}
        sizes = (size for tensor in kernel.tensors.values() for size in tensor.shape)
        self.numbers |= {part for size in sizes for part in parts_of(size) if isinstance(part, int)}

    def _usual(self) -> dict[str, int | float]:
        """What a plain run would take; failing that, the defaults that are numbers."""
        try:
            job = prepare_any(replace(self.request, arguments=self._fixed), (self.kernel, self.chip), self.given)
        except InputError:
            defaults = {name: it.default for name, it in self.kernel.parameters.items()}
            return {name: value for name, value in defaults.items() if isinstance(value, int | float)}
        return {name: job.arguments[name] for name in self.kernel.parameters}

    def arguments(self, point: Point) -> dict[str, str]:
        chosen = zip(self.variables, point, strict=True)
        return {it.name: it.text(value) for it, value in chosen if it.name != self._blocks} | self._fixed

    def size(self, point: Point) -> int:
        request = self.request_at(point)
        texts = {name: text for name, text in request.arguments.items() if name in self.kernel.parameters}
        scalars = self._inferred | {name: parse_number(text) for name, text in texts.items()}
        return sum(resolve_shapes(self.kernel, scalars, request.blocks, self.chip).sizes.values())
