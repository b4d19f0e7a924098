"""The C++ prototypes of the intrinsics, made from the instructions' definitions."""

from collections.abc import Collection
from functools import cache

from ascemu.isa import Alu, Architecture, Instruction, Jump, LaneForm, Reg, lanes, routines

# The headers spell these by hand; halt and nop are assembly only.
_NOT_GENERATED = {
    "assert", "dcci", "halt", "ld_dev", "nop", "printf", "set_va_reg_sb", "st_atomic", "st_dev", "vmrgsort4",
    "fetch_add", "fetch_cas", "fetch_exch", "fetch_max", "fetch_min",
}  # fmt: skip
_READ_AS_ZERO = ("get_pc", "get_icache_prl_st")
"""They only steer `preload`, which is ignored; 0 says that no prefetch is under way."""


@cache
def intrinsics(arch: Architecture) -> dict[str, Instruction]:
    return {
        name: instruction
        for name, instruction in {**arch.library, **arch.instructions}.items()
        if name.isidentifier() and name not in _NOT_GENERATED and not _is_syntax(instruction)
        if instruction.within != ("simt",)  # threads are plain C++
    }


def _is_syntax(instruction: Instruction) -> bool:
    """C++ has operators and statements for these."""
    is_routine = issubclass(instruction.forms[0], routines.Routine)
    return is_routine or isinstance(instruction.function, Alu | Jump | lanes.Looping)


def prototypes(used: Collection[str], arch: Architecture) -> str:
    """Those of the intrinsics among some names, on one line. Leaving out the rest keeps builds quick and cached."""
    offered = [_prototype(instruction, arch) for name, instruction in intrinsics(arch).items() if name in used]
    by_hand = {*arch.library, *_NOT_GENERATED}
    refused = [_refusal(name) for name in arch.refusals if name in used and name not in by_hand]
    idle = [f"inline int64_t {name}() {{ return 0; }}" for name in _READ_AS_ZERO if name in used]
    return " ".join(offered + idle + refused)


def _prototype(instruction: Instruction, arch: Architecture) -> str:
    if not issubclass(instruction.forms[0], LaneForm):
        return _plain(instruction, arch)
    if in_memory := arch.library.get(instruction.mnemonic):
        return _plain(in_memory, arch) + _on_registers(instruction, "requires(ascemu::lanes::IsRegister<T> || ...)")
    return _on_registers(instruction, "")


def _on_registers(instruction: Instruction, constraint: str) -> str:
    """The emulator chooses the form, as the assembler does."""
    form, name = instruction.forms[0], instruction.mnemonic
    assert issubclass(form, LaneForm)
    result, declared, leading, returned = "void", "", "", ""
    if form.is_returned and isinstance(kind := form.operands[0].kind, Reg):
        result = {"p": "vector_bool", "a": "vector_address"}[kind.file]
        declared, leading, returned = f"{result} made;", "ascemu::lanes::operand(made),", "return made;"
    return (
        f"template <class... T> {constraint} __attribute__((no_sanitize_thread)) {result} {name}(T&&... given) "
        f"{{ {declared} ascemu::lanes::Operand all[] = "
        f"{{{leading} ascemu::lanes::operand(static_cast<T&&>(given))...}}; "
        f'ascemu::lanes::record("{name}", all, sizeof all / sizeof *all); {returned} }}'
    )


def _plain(instruction: Instruction, arch: Architecture) -> str:
    """One function serves all overloads: the arguments that a shorter one lacks are absent."""
    lists = [
        form.inputs() for it in (instruction, arch.library.get(instruction.mnemonic, instruction)) for form in it.forms
    ]
    least = min(sum(operand.required for operand in operands) for operands in lists)
    names = [f"{operand.name}_" for operand in lists[0]]
    names += [f"extra{i}_" for i in range(len(names), max(map(len, lists)))]
    parameters = ", ".join(
        f"ascemu::Arg {name}" if i < least else f"ascemu::Arg {name} = {{}}" for i, name in enumerate(names)
    )
    result, call = ("int64_t", "ask") if instruction.forms[0].has_result() else ("void", "issue")
    return (
        f"__attribute__((no_sanitize_thread)) inline {result} {instruction.mnemonic}({parameters}) "
        f"{{ ascemu::Arg args[] = {{{', '.join(names) or '{}'}}}; "
        f'return ascemu::{call}("{instruction.mnemonic}", args, {len(names)}); }}'
    )


def _refusal(name: str) -> str:
    """Libraries name other chips' intrinsics in code that never runs here, so only a call is refused."""
    return f'template <class... T> int64_t {name}(T&&...) {{ return ascemu::issue("{name}", nullptr, 0), 0; }}'
