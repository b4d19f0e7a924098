"""Compare an instruction, and the footprint that it declares, with a model that names each byte."""

import numpy as np
from ascemu.isa.effects import SetMode
from ascemu.isa.mode import Mode
from ascemu.tools.bench import place

from ascemu.isa import FAMILIES, WORD, Context, load_architecture

UNDEFINED = "undefined"


def last_work(after):
    """The effect of a run's last copy or cube instruction, whose on-chip operands must be constants."""
    ((core, code),) = after.result.kernel.code.items()
    settings, work = {}, None
    for statement in code:
        if statement.instruction in (*FAMILIES["copy"], *FAMILIES["cube"]):
            given = [operand for operand in statement.form.operands if operand.name in statement.operands]
            form = statement.form(**{o.name: 0 if o.is_late else statement.operands[o.name] & WORD for o in given})
            effect = form.resolve(
                Context(
                    statement.instruction,
                    statement.types,
                    load_architecture().cores[core],
                    Mode(settings),
                    lambda _: None,
                )
            )
            if isinstance(effect, SetMode):
                settings |= effect.changes
            else:
                work = effect
    return work


def touched(accesses, space):
    spans = [span for access in accesses if access.space == space for span in access.spans]
    return {address for start, end in spans for address in range(start, end)}


def reads(work, space):
    return touched([access for step in work.steps for access in step.reads], space)


def writes(work, space):
    return touched([step.write for step in work.steps], space)


def noise(rng, size):
    return rng.integers(0, 256, size, np.uint8)


def check_moves(bench, rng, lines, dst_space, src_space, model):
    """Run lines that name `dst` and `src` on random memory.

    `model` maps each byte of dst that changes to the byte of src that it gets, to a `bytes` of length 1, or to
    UNDEFINED. Every other byte must stay, and the declared footprint must be the model's.
    """
    sources = {source for source in model.values() if isinstance(source, int)}
    old, data = noise(rng, max(model, default=0) + 600), noise(rng, max(sources, default=0) + 1)
    blocks = 1 if dst_space == "gm" else 2
    after = bench.run(lines, dst=place(dst_space, old), src=place(src_space, data), blocks=blocks).on(blocks - 1)
    expected, undefined = old.copy(), np.zeros(len(old), bool)
    for address, source in model.items():
        if source is UNDEFINED:
            undefined[address] = True
        else:
            expected[address] = data[source] if isinstance(source, int) else source[0]
    np.testing.assert_array_equal(after["dst"][~undefined], expected[~undefined], lines)
    if dst_space != "gm":
        np.testing.assert_array_equal(after.unwritten("dst"), undefined, lines)
    work, buffers = last_work(after), after.result.kernel.buffers
    dst, src = (buffers[name].address if name in buffers else 0 for name in ("dst", "src"))
    assert writes(work, dst_space) == {dst + address for address in model}, lines
    assert reads(work, src_space) == {src + address for address in sources}, lines
    return after


def pattern(value, size, address):
    """The byte at an address in memory that is filled with a value of `size` bytes."""
    return bytes([value >> 8 * (address % size) & 255])


def up(value, unit):
    return (value + unit - 1) // unit * unit


def draw(rng, *ranges):
    """One Python integer from each inclusive range."""
    return [int(rng.integers(low, high + 1)) for low, high in ranges]
