"""The commands: their names, and what `help` says of them."""

from typing import NamedTuple

from ascemu.isa import InputError, did_you_mean

from ..common.text import table


class Command(NamedTuple):
    name: str
    arguments: str
    summary: str
    aliases: str = ""
    more: str = ""
    repeats: bool = False
    """Whether an empty line does it again."""


_WHERE = "WHERE is LINE, FILE:LINE, a label, or the name of a macro, a C++ function or an instruction."
_ADDRESS = "ADDRESS is written as in the source: xs, xs[slot] + 64, ub + 0x100, y + 4096, or y[2, 5] for an element."
_BREAK = f"""\
{_WHERE}
The stop comes before the line is dispatched.
  break 57                       on every core
  break next core 3 if row == 7  on one core, under a condition
  break cycle 1200               at the end of a cycle
  break core 50                  where a core starts
  break if count < 0             wherever that turns true
  break finding 1                at each instruction of a finding; `info findings` lists them"""
_EXAMINE = f"""\
{_ADDRESS}
FORMAT is a count or ROWSxCOLUMNS, a type (with x before it for hexadecimal) and a layout; each may be left out.
  x/16f16 xs[1]        x/4xu32 ub + 64        x/4x1000 y        x/32x64f16 a        x/32x64f16:zz l1 + 512
The type is by default the tensor's, or that of the last writer. gdb's letters (x d u f, and b h w g) work too.
Of a tensor, ROWSxCOLUMNS shows that corner. In L1, L0A, L0B or L0C it is the size of the whole matrix, which is
taken out of its fractals; :nd, :nz, :zz or :zn choose another layout."""
_PRINT = """\
Operators are C's. Names are the kernel's registers, parameters, constants, buffers and tensors, x0 to x31, and
$cycle, $core, $block, $blocks, $subblock, $mask, $ctrl, $cmpmask, $acc_val, $va0 and the other special registers.
y[2, 5] is an element, and f16(xs + 64) reads one of a type. /x is hexadecimal, /t binary, and /f reads bits as f32.
Inside a vector function of the 950, v0 and p0 show all lanes, v0[5] is one lane, and a0 is an offset in bytes.
C++ has no scalar registers here, and its variables are out of reach; `info symbols` lists the names that there are."""
_COMPLETE = f"""\
{_WHERE}
By default it is the current line, which is dispatched first. For another line it waits for what is in flight from
there, or else for its next turn. Breakpoints do not stop it."""
_INFO = """\
  info pipes [all]     each pipe's queue, and what it waits for
  info flags           flags and cross-core counters
  info registers [all | NAME ...]
  info modes           the mask and the special registers (also: info mask)
  info cores           where every core stands (also: info threads)
  info symbols         parameters, tensors, buffers and constants
  info breakpoints     and watchpoints
  info findings        what a normal run reports"""

GROUPS = {
    "Running": (
        Command("run", "", "start again, and go on until something stops the run", "r"),
        Command("start", "", "go back to before the first instruction"),
        Command("continue", "[N]", "go on, to the Nth stop from here", "c cont", repeats=True),
        Command("step", "[N]", "dispatch a line, going into macros, calls and vector functions", "s", repeats=True),
        Command("next", "[N]", "dispatch a line, with all of a macro or a call", "n", repeats=True),
        Command("stepi", "[N]", "run one statement of those that a line was lowered to", "si", repeats=True),
        Command("finish", "[N]", "leave the current macro, routine or function", "fin", repeats=True),
        Command("until", "WHERE", "run until this core is about to dispatch a line", "u advance", _WHERE, True),
        Command("complete", "[WHERE]", "run until a line's instructions have completed", "", _COMPLETE, True),
        Command("drain", "", "run until all that this core has dispatched has completed"),
        Command("tick", "[N]", "go N cycles on, or back if N is negative", "", repeats=True),
        Command("goto", "CYCLE", "go to the end of a cycle, later or earlier"),
    ),
    "Backwards": (
        Command("reverse-continue", "[N]", "go back to the last breakpoint or watchpoint", "rc", repeats=True),
        Command("reverse-step", "[N]", "go back a line, into macros and calls", "rs", repeats=True),
        Command("reverse-next", "[N]", "go back a line, over macros and calls", "rn", repeats=True),
        Command("reverse-stepi", "[N]", "go back one statement", "rsi", repeats=True),
    ),
    "Stopping": (
        Command(
            "break", "[WHERE] [core C] [if EXPR]", "stop at a line, cycle, core, condition or finding", "b br", _BREAK
        ),
        Command("tbreak", "...", "the same, but only once", "tb", _BREAK),
        Command(
            "watch", "[/FORMAT] EXPR [core C] [if EXPR]", "stop when a buffer, some elements or a value changes", "",
            f"{_ADDRESS}\n  watch xs[0]        watch y[2, 5]        watch/8f32 ub + 64        watch row core 3",
        ),
        Command("delete", "[N ...]", "remove some points, or all", "d"),
        Command("clear", "WHERE", "remove the breakpoints of a line", "", _WHERE),
        Command("disable", "[N ...]", "turn points off", "dis"),
        Command("enable", "[N ...]", "turn them on again"),
        Command("condition", "N [EXPR]", "change or remove a point's condition"),
        Command("ignore", "N COUNT", "pass over a point's next hits"),
    ),
    "Looking": (
        Command("print", "[/x] EXPR", "show a value", "p", _PRINT),
        Command("x", "[/FORMAT] ADDRESS", "show memory as typed values or as a matrix", "", _EXAMINE),
        Command("who", "ADDRESS[, BYTES]", "say who last wrote some bytes, and who is about to", "", _ADDRESS),
        Command("info", "TOPIC", "pipes, flags, registers, modes, cores, symbols, breakpoints, findings", "i", _INFO),
        Command("list", "[WHERE | FIRST,LAST]", "show source, and the pipes that its lines are still on", "l", _WHERE),
        Command("backtrace", "", "show the macros and calls that led here", "bt where"),
        Command("frame", "", "show where the current core stands", "f"),
        Command("disassemble", "", "show the lowered statements around the current one"),
        Command("core", "[C]", "choose a core by number or name, such as 3 or block1.aiv0", "thread t"),
        Command("display", "[/x] EXPR", "print this at every stop"),
        Command("undisplay", "[N ...]", "stop doing so"),
    ),
    "Scripts": (
        Command("assert", "EXPR", "fail, and end a batch with status 1, if this is 0"),
        Command("echo", "TEXT", "print a line"),
        Command("source", "FILE", "run the commands in a file"),
        Command("help", "[COMMAND]", "say more about a command", "h"),
        Command("quit", "", "leave", "q exit"),
    ),
}  # fmt: skip
COMMANDS = {command.name: command for group in GROUPS.values() for command in group}
_OF_GDB = {
    **dict.fromkeys(("set", "jump", "call", "return"), "a run cannot be changed, since going back repeats it"),
    **dict.fromkeys(("up", "down"), "all frames have the same names, and backtrace shows them"),
    **dict.fromkeys(("whatis", "ptype"), "info symbols has the types and sizes"),
    **dict.fromkeys(("rwatch", "awatch"), "watch stops at writes, and nothing stops at reads"),
    "commands": "display prints a value at every stop",
    "dump": "x shows memory",
    "kill": "start goes back to the beginning",
}
AHEAD = (
    "Stepping moves dispatch, which runs ahead of the pipes: a line's results are not there yet when it has been\n"
    "passed. `complete` runs until they are, and `info pipes` shows what is in flight."
)


def expand(word: str, names: list[str], what: str) -> str:
    """The name that a word is, or that it alone begins."""
    found = [name for name in names if name.startswith(word)]
    if word in names or len(found) == 1:
        return word if word in names else found[0]
    if found:
        raise InputError(f"{word!r} could be {' or '.join(found)}")
    raise InputError(f"there is no {what} {word!r}{did_you_mean(word, names) or '; try help'}")


def find(word: str) -> Command:
    if word in _OF_GDB:
        raise InputError(f"there is no command {word!r}; {_OF_GDB[word]}")
    aliased = [command for command in COMMANDS.values() if word in command.aliases.split()]
    return aliased[0] if aliased else COMMANDS[expand(word, list(COMMANDS), "command")]


def help_text(word: str) -> str:
    if word:
        command = find(word)
        also = f" (also: {', '.join(command.aliases.split())})" if command.aliases else ""
        usage = f"{command.name} {command.arguments}".replace(" [/", "[/").strip()
        return f"{usage}{also}\n{command.summary[0].upper()}{command.summary[1:]}.\n{command.more}".strip()
    lines = []
    for title, group in GROUPS.items():
        rows = [[", ".join([it.name, *it.aliases.split()[:1]]).ljust(20), it.summary] for it in group]
        lines += [title, *(f"  {row}" for row in table(rows))]
    return "\n".join([*lines, "", "Commands may be shortened. Enter repeats a step, and Ctrl-C stops a run.", AHEAD])
