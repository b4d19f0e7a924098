"""A plain model of the vector unit: one lane at a time, on a bytearray that notes every byte it touches.

`check` runs an instruction on several cores with different data, and holds it against the model.
"""

import random

import numpy as np

import ascemu
from ascemu.emu import Preload
from ascemu.isa import AIV, DTYPES, F16, F32, INSTRUCTIONS, Context, Space, effects, load_architecture, mode

from . import exact

SIZE = 0x8000
DST, SRC0, SRC1 = 0, 0x2800, 0x5000
"""Far enough apart for any strides that `Case` draws."""
EXTRA = 0x7800
BLOCKS = 2


class Ub:
    def __init__(self, data):
        self.data, self.read, self.written = bytearray(data), set(), set()
        self.register = None
        """What x2 must hold afterwards."""

    def bits(self, address, size):
        self.read.update(range(address, address + size))
        return int.from_bytes(self.data[address : address + size], "little")

    def put_bits(self, address, size, bits):
        self.written.update(range(address, address + size))
        self.data[address : address + size] = bits.to_bytes(size, "little")

    def get(self, address, dtype):
        return dtype.decode(self.bits(address, dtype.size))

    def put(self, address, dtype, value):
        self.put_bits(address, dtype.size, dtype.encode(value))


class Operand:
    def __init__(self, address, block_stride, repeat_stride):
        self.address, self.block_stride, self.repeat_stride = address, block_stride, repeat_stride

    def at(self, repeat, byte):
        return self.address + 32 * (repeat * self.repeat_stride + byte // 32 * self.block_stride) + byte % 32


class Case(random.Random):
    """Random strides, mask and repeats. `unusual` turns the three control bits of arithmetic from how they start."""

    def __init__(self, seed, lanes, unusual):
        super().__init__(seed)
        self.lanes = lanes
        self.repeat = self.choice([1, 1, 2, 3, 4])
        self.counting = self.random() < 0.3
        prefix = (1 << self.randint(1, lanes)) - 1
        sparse = self.getrandbits(128) & self.getrandbits(128) & self.getrandbits(128) & self.getrandbits(128)
        masks = [(1 << 128) - 1, prefix, prefix & ~0xFF00, self.getrandbits(128), sparse | 4]
        self.mask = self.randint(1, 3 * lanes) if self.counting else self.choice(masks)
        self.contiguous = self.random() < 0.3
        self.keep_infinity, self.saturate, self.truncate = not unusual, unusual, unusual

    def __new__(cls, seed, lanes, unusual):
        return super().__new__(cls, seed)

    @property
    def ctrl(self):
        return self.keep_infinity << 48 | self.saturate << 53 | self.counting << 56 | self.truncate << 59

    def source(self, address, blocks=8):
        if self.contiguous:
            return Operand(address, 1, blocks)
        return Operand(address, self.choice([0, 1, 1, 2, 3]), self.choice([0, 1, 3, blocks, blocks, 24]))

    def destination(self, blocks=8):
        if self.contiguous:
            return Operand(DST, 1, blocks)
        return Operand(DST, self.choice([1, 1, 2, 5]), self.choice([0, 1, 3, blocks, blocks, 40]))

    def enabled(self):
        """The lanes of each repeat."""
        if self.counting:
            return [range(min(self.lanes, self.mask - start)) for start in range(0, self.mask, self.lanes)]
        return [[lane for lane in range(self.lanes) if self.mask >> lane & 1]] * self.repeat

    def rounded(self, value, dtype):
        """The result of one arithmetic step."""
        if not dtype.is_float:
            return exact.clamp(value, *dtype.limits) if self.saturate else exact.wrap(value, dtype)
        value = exact.to_float(float(value), dtype)
        return value if self.keep_infinity or dtype is F32 else exact.sat(value, dtype)

    def memory(self, dtype):
        """Mostly tame numbers with many ties, among random bits and special values."""
        rng, count = np.random.default_rng(self.getrandbits(32)), SIZE // max(dtype.size, 1)
        wild = np.frombuffer(rng.bytes(SIZE), dtype.storage)
        if dtype not in (F16, F32):
            tame = rng.integers(-300, 300, count).astype(dtype.storage)
            return np.where(rng.random(count) < 0.5, tame, wild).tobytes()
        values = np.where(rng.random(count) < 0.5, rng.integers(-8, 9, count) / 2, rng.normal(0, 40, count))
        values = values.astype(dtype.storage)
        odds = self.choice([0, 0.004, 0.2])
        special = rng.choice([np.inf, -np.inf, np.nan, 0.0, -0.0, 65504, -65504, 6e-8], count).astype(dtype.storage)
        values = np.where(rng.random(count) < odds, wild, np.where(rng.random(count) < odds, special, values))
        return (np.copysign(0, values) if self.random() < 0.05 else values).astype(dtype.storage).tobytes()


def typed(*mnemonics):
    """Each mnemonic with each of its suffixes."""
    return [".".join([name, *map(str, types)]) for name in mnemonics for types in INSTRUCTIONS[name].types]


def types_of(name):
    return [DTYPES[suffix] for suffix in name.split(".")[1:]]


def cases(name, lanes, count):
    return [Case(f"{name} {number}", lanes, number % 2 == 1) for number in range(count)]


def strides(*operands):
    return [*(o.block_stride for o in operands), *(o.repeat_stride for o in operands)]


def lane_model(case, dst, result, sources, source, formula, reads_dst=False):
    def model(ub):
        for repeat, lanes in enumerate(case.enabled()):
            values = []
            for lane in lanes:
                old = [ub.get(dst.at(repeat, lane * result.size), result)] if reads_dst else []
                values.append(formula(*(ub.get(s.at(repeat, lane * source.size), source) for s in sources), *old))
            for lane, value in zip(lanes, values, strict=True):
                ub.put(dst.at(repeat, lane * result.size), result, value)

    return model


def line(mnemonic, *operands):
    return f"{mnemonic} {', '.join(map(str, operands))}"


def _bytes_of(accesses):
    spans = (span for access in accesses if access.space is Space.UB for span in access.spans.tolist())
    return {byte for start, end in spans for byte in range(start, end)}


def _declared(statement, settings, memories):
    """The bytes of UB that the definition says it reads and writes."""
    values = {name: value for name, value in statement.operands.items() if value is not None}
    at = Context(
        statement.instruction, statement.types, load_architecture().cores[AIV], mode.Mode(settings), lambda access: None
    )
    work, reads = statement.form(**values).resolve(at), []
    while isinstance(work, effects.Dependent):
        reads += work.reads
        index = [read.addresses()[..., None] + np.arange(read.dtype.itemsize) for read in work.reads]
        arrays = [memories[read.space][i].view(read.dtype)[..., 0] for read, i in zip(work.reads, index, strict=True)]
        work = work.build(work.decide(*arrays))
    reads += [*work.touches, *(read for step in work.steps for read in step.reads)]
    return _bytes_of(reads), _bytes_of(step.write for step in work.steps)


def _spans(addresses):
    present = np.zeros(SIZE + 2, np.int8)
    present[np.fromiter(addresses, int, len(addresses)) + 1] = 1
    return np.flatnonzero(np.diff(present)).reshape(-1, 2).tolist()


def check(case, instruction, model, dtype, before="", after="", prepare=None, settings=None, setup_reads=()):
    """Memory afterwards, a register, the declared footprint, and that nothing outside it leaves a result undefined."""
    before += f"\nset_ctrl {case.ctrl}\nset_vector_mask {case.mask >> 64}, {case.mask & (1 << 64) - 1}\n"
    body = f"{before}pipe_barrier ALL\n{instruction}\n{after}\nset_mask_norm\n"
    context = f"mask {case.mask:#x}, ctrl {case.ctrl:#x}: {instruction}"
    starts = [bytearray(case.memory(dtype)) for _ in range(BLOCKS)]
    for start in starts if prepare else ():
        prepare(start)
    load = f".input x, u8, {BLOCKS * SIZE}\nget_block_idx x1\ncopy_gm_to_ubuf 0, x + x1 * {SIZE}, 0, 1, {SIZE // 32}\n"
    kernel = ascemu.assemble(f"{load}pipe_barrier ALL\n{body}")
    result = ascemu.run(kernel, {"x": np.frombuffer(b"".join(starts), np.uint8)}, blocks=BLOCKS, keep_state=True)
    assert not result.errors, (context, result.errors[0].message)
    for start, core in zip(starts, result.cores, strict=True):
        ub = Ub(start)
        model(ub)
        wrong = np.flatnonzero(core.state.memory[Space.UB][:SIZE] != np.frombuffer(ub.data, np.uint8))
        assert not len(wrong), f"{context}: bytes {wrong[:8]} differ"
        assert ub.register is None or core.state.registers[2] % (1 << 64) == ub.register, context

    # From here on, the last core.
    start = np.frombuffer(start, np.uint8)
    statement = kernel.code[AIV][-2 - bool(after)]
    settings = {mode.MASK: case.mask, **mode.split_ctrl(case.ctrl), **(settings or {})}
    reads, writes = _declared(statement, settings, {**core.state.memory, Space.UB: start})
    assert (reads, writes) == (ub.read, ub.written), context

    preload = [Preload(Space.UB, low, start[low:high]) for low, high in _spans(ub.read | set(setup_reads))]
    state = ascemu.run(ascemu.assemble(body), preload=preload, keep_state=True).cores[0].state
    written = sorted(ub.written)
    assert not state.unwritten[Space.UB][written].any(), context
    assert state.memory[Space.UB][written].tolist() == [ub.data[byte] for byte in written], context
