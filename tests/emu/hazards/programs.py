"""Random programs, each with what its instructions touch, worked out here and not by the instruction set."""

import random
from collections.abc import Callable
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

import ascemu
from ascemu.emu import Preload
from ascemu.isa import Space, load_chip

from .graph import Graph, Step, span

PIPES = {"aiv": ["S", "V", "MTE2", "MTE3"], "aic": ["S", "M", "MTE1", "MTE2", "MTE3", "FIX"]}
SHARE = 32768
"""Bytes of the tensor g for each core. What the cores have in common lies in the first share."""
FLAGS, ONES = 30720, 24576
"""Where the words that cores poll lie in g, and some on-chip bytes that are not 0. Nothing else touches either."""


class Item(NamedTuple):
    """Source lines, and the steps of each for a core. `only` is the one block that runs them."""

    lines: list[str]
    steps: Callable
    only: int | None = None


def bursts(start, count, size, gap):
    return reduce(or_, (span(start + burst * (size + gap), size) for burst in range(count)))


def plain(text, pipe, kind, **rest):
    return Item([text], lambda core: [Step(0, pipe, kind, **rest)])


class Program:
    chip = load_chip()
    PIPES = PIPES
    KINDS = (["aiv"], ["aiv"], ["aic"], ["aic", "aiv"])

    def __init__(self, seed):
        rng = self.rng = random.Random(seed)
        self.kinds = rng.choice(self.KINDS)
        self.blocks, self.rounds = rng.choice([1, 1, 2, 3]), rng.choice([1, 1, 2])
        self.sharing, self.scalars = rng.choice([0, 0, 0.3, 1]), rng.choice([0, 0.15, 0.5])
        self.cached, self.early = rng.choice([0, 0, 0.6]), rng.choice([0, 0.1, 0.3])
        self.items = {kind: self._body(kind) for kind in self.kinds}
        self._add_signals()
        self.has_polls = self.rounds == 1 and self.blocks > 1 and rng.random() < 0.7
        for name in range(1, rng.randint(2, 3)) if self.has_polls else ():
            self._add_poll(name)
        self.lines = [f".inout g, s32, {SHARE * 10 // 4}", f".blocks {self.blocks}"]
        self.numbered = {kind: self._write(kind) for kind in self.kinds}
        share = rng.choice([0, 0, 0, 0.7, 1])
        self.automatic = {line for line in range(1, len(self.lines) + 1) if rng.random() < share}
        self.text = "\n".join(self.lines) + "\n"
        values = np.random.default_rng(seed)
        self.args = {"g": values.integers(0, 4, SHARE * 5).astype(np.float16).view(np.int32)}
        self.args["g"][FLAGS // 4 : SHARE // 4] = 0
        spaces = Space.UB, Space.L1, Space.L0A, Space.L0B, Space.L0C
        self.preload = [Preload(space, 0, values.integers(0, 4, 16384).astype(np.float16)) for space in spaces]
        self.preload += [Preload(space, ONES, np.ones(8, np.int32)) for space in (Space.UB, Space.L1)]

    def kernel(self):
        """Assembly has no automatic ordering, so the statements are marked as the C++ side would mark them."""
        kernel = ascemu.assemble(self.text, chip=self.chip)
        for code in kernel.code.values():
            for statement in code:
                statement.auto_sync = statement.location.line in self.automatic
        return kernel

    def graph(self):
        cores = {}
        for kind, numbered in self.numbered.items():
            for block in range(self.blocks):
                for sub in range(2 if kind == "aiv" and len(self.kinds) == 2 else 1):
                    steps, load = [], None
                    for line, item in numbered * self.rounds:
                        made = item.steps(3 * block + sub + 2 * (kind == "aic")) if item.only in (None, block) else []
                        for offset, step in enumerate(made):
                            step.line, step.automatic = line + offset, line + offset in self.automatic
                            step.uses = step.uses or ((load,) if "x6, x5" in item.lines[offset] and load else ())
                            load = step if item.lines[offset].startswith("ld") and "x5" in item.lines[offset] else load
                            steps.append(step)
                    cores[kind, block, sub] = steps
        return Graph(cores)

    def _write(self, kind):
        own = f"mov x2, (3 * x1 + x2 + {2 * (kind == 'aic')} + 1) * {SHARE}"
        self.lines += [f".{kind}", "get_block_idx x1", "get_subblockid x2", own, "set_nd_para 1" * (kind == "aic")]
        label = self.rng.choice(["again:\n", "again: "])
        numbered, start = [], len(self.lines)
        self.lines += ["again:"] * (label != "again: ")
        for index, item in enumerate(self.items[kind]):
            self.lines += [f"bne x1, {item.only}, skip{index}"] * (item.only is not None)
            numbered.append((len(self.lines) + 1, item))
            self.lines += item.lines + [f"skip{index}:"] * (item.only is not None)
        if label == "again: ":
            self.lines[start] = label + self.lines[start]
        self.lines += ["add x3, x3, 1", f"blt x3, {self.rounds}, again"]
        return numbered

    def _makers(self, kind):
        return {
            "aiv": [self._vector, self._vector, self._load, self._store],
            "aic": [self._load, self._store, self._fractals, self._mad, self._fixpipe, self._unit_flag],
        }[kind]

    def _body(self, kind):
        rng, pipes, makers = self.rng, self.PIPES[kind], self._makers(kind)
        items = []
        for _ in range(rng.randint(2, 10)):
            made = self._scalar(kind) if rng.random() < self.scalars else rng.choice(makers)(kind)
            is_single = len(made) == 1 and rng.random() < 0.15
            items += [made[0]._replace(only=rng.randrange(self.blocks))] if is_single else made
        for _ in range(rng.choice([0, 2, 5, 9])):
            src, dst = rng.sample(pipes, 2)
            if {src, dst} not in ({"M", "MTE3"}, {"V", "FIX"}):
                flag, at = (src, dst, rng.randrange(3)), rng.randint(0, len(items))
                items.insert(at, plain("set_flag {}, {}, {}".format(*flag), src, "set", flag=flag))
                wait_at = (
                    rng.randint(max(at - 3, 0), at) if rng.random() < self.early else at + rng.choice([1, 1, 2, 4])
                )
                items.insert(wait_at, plain("wait_flag {}, {}, {}".format(*flag), dst, "wait", flag=flag))
        for _ in range(rng.choice([0, 1, 3])):
            pipe = rng.choice([*pipes, "ALL"])
            others = {"S": plain("dsb 0", "S", "fence"), "ALL": plain("pipe_barrier ALL", "S", "drain")}
            items.insert(rng.randint(0, len(items)), others.get(pipe) or plain(f"pipe_barrier {pipe}", pipe, "barrier"))
        return items

    def _add_signals(self):
        rng = self.rng
        choices = [(kind, kind, 0) for kind in self.kinds]
        choices += [("aiv", "aiv", 1), ("aic", "aiv", 2), ("aiv", "aic", 2)] * (len(self.kinds) == 2)
        for id in range(rng.choice([0, 1, 2, 3])):
            sender, receiver, mode = rng.choice(choices)
            pipe, at = rng.choice(PIPES[sender][1:]), rng.randint(0, len(self.items[sender]))
            text = f"ffts_cross_core_sync {pipe}, cross_core_config({mode}, {id})"
            self.items[sender].insert(at, plain(text, pipe, "signal", flag=(mode, id)))
            self.items[receiver].insert(at + rng.randint(1, 3), plain(f"wait_flag_dev {id}", "S", "await", flag=id))

    def _add_poll(self, name):
        """One core raises a word, and those of another block spin on it or look at it once."""
        rng, address = self.rng, FLAGS + 64 * name
        writer, reader = rng.sample(range(self.blocks), 2)
        word = {"gm:g": span(address, 4)}

        def put(kind, item):
            self.items[kind].insert(rng.randint(0, len(self.items[kind])), item)

        space, buffer = {"aiv": ("ub", "ubuf"), "aic": ("l1", "cbuf")}[self.kinds[0]]
        if rng.random() < 0.5:
            write = plain(f"st_dev.u32 1, g + {address}", "S", "access", writes=word, raises=name)
        else:
            both = {"reads": {space: span(ONES, 32)}, "writes": {"gm:g": span(address, 32)}}
            write = plain(
                f"copy_{buffer}_to_gm g + {address}, {ONES}, 0, 1, 1, 0, 0", "MTE3", "work", raises=name, **both
            )
        put(self.kinds[0], write._replace(only=writer))

        spins, cached = rng.random() < 0.75, rng.random() < 0.5
        lines = (
            [f"dcci g + {address}, 0", f"ld.gm.u32 x7, g + {address}"] if cached else [f"ld_dev.u32 x7, g + {address}"]
        )
        lines = [
            f"look{name}: add x8, x8, 1",
            *lines,
            f"beq x7, 0, {'look' if spins else 'past'}{name}",
            f"past{name}:",
        ]

        def steps(core):
            flush = [Step(0, "S", "access", flush=("gm:g", address // 64))] if cached else []
            load = Step(0, "S", "access", reads=word, cached=cached, polls=name if spins else None)
            return [Step(0, "S", "other"), *flush, load, Step(0, "S", "other", uses=(load,))]

        put(rng.choice(self.kinds), Item(lines, steps, reader))

    def _global(self, align):
        """An address, and what it is for a core."""
        offset = self.rng.randrange(0, self.rng.choice([128, 1024]), align)
        if self.rng.random() < self.sharing:
            return self.rng.choice(
                [(f"g + {offset}", lambda core: offset), (f"g + {offset} + x1 * 32", lambda c: offset + c // 3 * 32)]
            )
        return f"g + x2 + {offset}", lambda core: (core + 1) * SHARE + offset

    def _vector(self, kind):
        rng = self.rng
        lanes = rng.choice([(1 << 64) - 1, 0xFF, 0x5555_5555_5555_5555, 0xAAAA_AAAA_AAAA_AAAA, 1 << rng.randrange(64)])
        stride = rng.choice([1, 2])
        dst, src = (512 * slot + rng.choice([0, 32]) * (stride == 2) for slot in rng.sample(range(4), 2))
        src = dst if rng.random() < 0.3 else src

        def bits(start):
            return sum(
                span(start + lane // 8 * 32 * stride + lane % 8 * 4, 4) for lane in range(64) if lanes >> lane & 1
            )

        lines = [f"set_vector_mask 0, {lanes:#x}", f"vadds.s32 {dst}, {src}, 1, 1, {stride}, {stride}, 8, 8"]
        return [
            Item(lines, lambda c: [Step(0, "S", "other"), Step(0, "V", "work", {"ub": bits(src)}, {"ub": bits(dst)})])
        ]

    def _copy(self, kind, is_store):
        rng, space, name = self.rng, *{"aiv": ("ub", "ubuf"), "aic": ("l1", "cbuf")}[kind]
        count, size, near_gap, far_gap = rng.randint(1, 3), rng.randint(1, 4), rng.randint(0, 2), rng.randint(0, 2)
        local, (address, far) = rng.randrange(0, 1536, 32), self._global(32)
        near = {space: bursts(local, count, 32 * size, 32 * near_gap)}

        def footprints(core):
            both = [{"gm:g": bursts(far(core), count, 32 * size, 32 * far_gap)}, near]
            return both[::-1] if is_store else both

        if is_store:
            return f"copy_{name}_to_gm {address}, {local}, 0, {count}, {size}, {near_gap}, {far_gap}", footprints
        return f"copy_gm_to_{name} {local}, {address}, 0, {count}, {size}, {far_gap}, {near_gap}", footprints

    def _load(self, kind):
        text, footprints = self._copy(kind, False)
        return [Item([text], lambda core: [Step(0, "MTE2", "work", *footprints(core))])]

    def _store(self, kind):
        text, footprints = self._copy(kind, True)
        atomic = self.rng.choice(["", "", "", "add", "add", "max"]) * (kind == "aiv")
        lines = ["set_atomic_s32", f"set_atomic_{atomic}", text, "set_atomic_none"] if atomic else [text]

        def steps(core):
            store = Step(0, "MTE3", "work", *footprints(core), atomic=atomic)
            return [store if line == text else Step(0, "S", "other") for line in lines]

        return [Item(lines, steps)]

    def _scalar(self, kind):
        rng = self.rng
        is_store, local, (address, far) = rng.random() < 0.5, rng.randrange(0, 1024, 4), self._global(4)
        cached, in_ub = rng.random() < self.cached, kind == "aiv" and rng.random() < 0.5
        if in_ub and not cached:
            text = f"st.ub.u32 {local}, 3" if is_store else f"ld.ub.u32 x5, {local}"
        elif cached:
            text = f"st.gm.u32 {address}, 3" if is_store else f"ld.gm.u32 x5, {address}"
        else:
            text = f"st_dev.u32 3, {address}" if is_store else f"ld_dev.u32 x5, {address}"

        def steps(core):
            touched = {"ub": span(local, 4)} if in_ub and not cached else {"gm:g": span(far(core), 4)}
            return [Step(0, "S", "access", cached=cached, **{"writes" if is_store else "reads": touched})]

        items = [Item([text], steps)]
        if not is_store and rng.random() < 0.5:
            items.append(plain("add x6, x5, 1", "S", "other"))
        if cached and rng.random() < 0.6:
            flush = Item([f"dcci {address}, 0"], lambda c: [Step(0, "S", "access", flush=("gm:g", far(c) // 64))])
            items.insert(rng.randint(0, 1), rng.choice([flush, plain("dcci g, 1", "S", "access", flush="all")]))
        return items

    def _fractals(self, kind):
        rng = self.rng
        side, count, dst, src = rng.choice("ab"), rng.randint(1, 2), 512 * rng.randrange(4), rng.randrange(0, 1536, 32)
        text = f"load_cbuf_to_c{side}.f16 {dst}, {src}, 0, {count}, 1"
        return [
            plain(
                text, "MTE1", "work", reads={"l1": span(src, 512 * count)}, writes={f"l0{side}": span(dst, 512 * count)}
            )
        ]

    def _tile(self):
        """In L0C: its start, and its rows and columns of fractals."""
        return 1024 * self.rng.randrange(4), *self.rng.choice([(1, 1), (1, 2), (3, 3), (2, 5), (4, 3)])

    @staticmethod
    def _units(tile, unit_flag):
        start, m, n = tile
        return {
            "units": tuple(range(start // 512, start // 512 + 2 * m * n)) * bool(unit_flag),
            "flips": unit_flag == 3,
        }

    def _mad(self, kind, tile=None, unit_flag=0):
        start, m, n = tile = tile or self._tile()
        a, b, fresh = 512 * self.rng.randrange(3), 512 * self.rng.randrange(3), self.rng.randint(0, 1)
        result = {"l0c": span(start, 1024 * m * n)}
        reads = {"l0a": span(a, 512 * m), "l0b": span(b, 512 * n)} | ({} if fresh else result)
        text = f"mad.f32.f16 {start}, {a}, {b}, {16 * m}, 16, {16 * n}, {unit_flag}, 0, 0, {fresh}"
        return [plain(text, "M", "work", reads=reads, writes=result, large=m * n >= 10, **self._units(tile, unit_flag))]

    def _fixpipe(self, kind, tile=None, unit_flag=0):
        start, m, n = tile = tile or self._tile()
        (address, far), size, units = self._global(32), 1024 * m * n, self._units(tile, unit_flag)
        text = f"copy_matrix_cc_to_gm.f32 {address}, {start}, 0, {16 * n}, {16 * m}, unit_flag={unit_flag}"
        reads = {"l0c": span(start, size)}
        return [Item([text], lambda core: [Step(0, "FIX", "work", reads, {"gm:g": span(far(core), size)}, **units)])]

    def _unit_flag(self, kind):
        tile = self._tile()
        mads = [self._mad(kind, tile, mode)[0] for mode in self.rng.choice([[3], [2, 3]])]
        store = self._fixpipe(kind, tile, 3)
        return store + mads if self.rng.random() < self.early else mads + store
