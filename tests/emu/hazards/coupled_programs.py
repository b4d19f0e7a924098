"""Random programs for coupled cores: cube and vector work under one set of flags, and polls by copies."""

from dataclasses import replace

from ascemu.isa import load_chip

from .graph import Step, span
from .programs import FLAGS, ONES, Item, Program, plain

LOOKED_AT = ONES + 1024
"""In UB. Nothing but the polls touches it."""


class CoupledProgram(Program):
    """Its one section is called `aiv`, which changes nothing there."""

    KINDS = (["aiv"],)

    def _makers(self, kind):
        in_cube = [lambda kind: self._load("aic"), self._fractals, self._mad, self._between, self._out_of_l0c]
        return [self._vector, self._load, self._store, *in_cube]

    def _add_signals(self):
        pass

    def _store(self, kind):
        text, footprints = self._copy(kind, True)
        return [Item([text], lambda core: [Step(0, "MTE3", "work", *footprints(core))])]

    def _scalar(self, kind):
        while "_dev" in (items := super()._scalar(kind))[0].lines[0]:
            pass
        return items

    def _between(self, kind):
        """UB and L1."""
        rng = self.rng
        size, dst, src = rng.randint(1, 16), rng.randrange(0, 1536, 32), rng.randrange(0, 1536, 32)
        name, pipe, source, target = rng.choice(
            [("ubuf_to_cbuf", "MTE3", "ub", "l1"), ("cbuf_to_ubuf", "MTE1", "l1", "ub")]
        )
        touched = {"reads": {source: span(src, 32 * size)}, "writes": {target: span(dst, 32 * size)}}
        return [plain(f"copy_{name} {dst}, {src}, 0, 1, {size}, 0, 0", pipe, "work", **touched)]


class Program310P(CoupledProgram):
    chip = load_chip("310p3")
    PIPES = {"aiv": ["S", "V", "M", "MTE1", "MTE2", "MTE3"]}

    def _body(self, kind):
        return [item for item in super()._body(kind) if item.lines != ["dsb 0"]]

    def _mad(self, kind):
        (item,) = super()._mad(kind)
        *shape, _, _, _, fresh = item.lines[0].split(", ")
        return [item._replace(lines=[", ".join([*shape, fresh])])]

    def _out_of_l0c(self, kind):
        """Or into it."""
        rng = self.rng
        count = rng.randint(1, 2)
        starts = {"l0c": 1024 * rng.randrange(5), "ub": rng.randrange(0, 2048, 32)}
        name, source, target = rng.choice([("cc_to_ubuf", "l0c", "ub")] * 3 + [("ubuf_to_cc", "ub", "l0c")])
        reads, writes = ({space: span(starts[space], 1024 * count)} for space in (source, target))
        text = f"copy_matrix_{name}.f32 {starts[target]}, {starts[source]}, 0, 1, {count}, 0, 0, CRMODE_NONE"
        return [plain(text, "V", "work", reads=reads, writes=writes)]

    def _add_poll(self, name):
        """One block raises a word with a copy. Another fetches it until it is up, or only once."""
        rng, address, local = self.rng, FLAGS + 64 * name, LOOKED_AT + 32 * name
        (writer, reader), items, spins = rng.sample(range(self.blocks), 2), self.items["aiv"], rng.random() < 0.75
        word = {"gm:g": span(address, 32)}
        text = f"copy_ubuf_to_gm g + {address}, {ONES}, 0, 1, 1, 0, 0"
        write = plain(text, "MTE3", "work", reads={"ub": span(ONES, 32)}, writes=word, raises=name)
        items.insert(rng.randint(0, len(items)), write._replace(only=writer))
        lines = [
            f"look{name}: copy_gm_to_ubuf {local}, g + {address}, 0, 1, 1, 0, 0",
            *(f"{verb}_flag MTE2, S, 7" for verb in ("set", "wait")),
            f"ld.ub.u32 x7, {local}",
            *(f"{verb}_flag S, MTE2, 7" for verb in ("set", "wait")),
            f"beq x7, 0, {'look' if spins else 'past'}{name}",
            f"past{name}:",
        ]

        def steps(core):
            def pair(src, dst):
                return [Step(0, src, "set", flag=(src, dst, 7)), Step(0, dst, "wait", flag=(src, dst, 7))]

            fetch = Step(0, "MTE2", "work", word, {"ub": span(local, 32)}, polls=name if spins else None)
            load = Step(0, "S", "access", reads={"ub": span(local, 4)})
            return [fetch, *pair("MTE2", "S"), load, *pair("S", "MTE2"), Step(0, "S", "other", uses=(load,))]

        items.insert(rng.randint(0, len(items)), Item(lines, steps, reader))


class Program310B(CoupledProgram):
    """Its blocks run one after another, so none can wait for another."""

    chip = load_chip("310b1")
    PIPES = {"aiv": ["S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX"]}

    def _vector(self, kind):
        """V keeps its own order, as the cube does after a large product."""
        (item,) = super()._vector(kind)
        return [item._replace(steps=lambda core: [replace(it, large=it.pipe == "V") for it in item.steps(core)])]

    def _out_of_l0c(self, kind):
        if self.rng.random() < 0.5:
            return self.rng.choice([self._fixpipe, self._unit_flag])(kind)
        src, dst = 1024 * self.rng.randrange(5), self.rng.randrange(0, 2048, 32)
        text = f"copy_matrix_cc_to_ub.f32 {dst}, {src}, 0, 16, 16"
        return [plain(text, "FIX", "work", reads={"l0c": span(src, 1024)}, writes={"ub": span(dst, 1024)})]

    def _add_poll(self, name):
        pass
