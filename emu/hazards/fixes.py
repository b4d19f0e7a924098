"""Proposes the lines that order two instructions."""

from ascemu.isa import Diagnostic, Edit, Kernel


def propose(kernel: Kernel, diagnostics: list[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        if conflict := diagnostic.conflict:
            at = kernel.code[conflict.core][conflict.second].location
            src, dst = conflict.first_pipe.name, conflict.second_pipe.name
            pair = [f"{name} PIPE_{src}, PIPE_{dst}, EVENT_ID7" for name in ("set_flag ", "wait_flag")]
            lines = [f"pipe_barrier PIPE_{src}"] if src == dst else pair
            diagnostic.fix = [Edit(at.line, line, at.file) for line in lines]
