"""Random programs for the 950: with locks, waits that hold one pipe, and writes to other cores' memories."""

from .a5_chip import CHIP
from .graph import span
from .programs import PIPES, Item, Program, plain


class A5Program(Program):
    chip = CHIP
    KINDS = (["aiv"], ["aic"], ["aic", "aiv"], ["aic", "aiv"], ["aic", "aiv"])

    def _body(self, kind):
        rng = self.rng
        items = [item for item in super()._body(kind) if item.lines != ["pipe_barrier V"]]
        for _ in range(rng.choice([0, 1, 3]) if len(self.kinds) == 2 else 0):
            items.insert(rng.randint(0, len(items)), self._push(kind))
        for id in range(rng.choice([0, 1, 1, 2])):
            items = self._with_lock(kind, items, id)
        return items

    def _with_lock(self, kind, items, id):
        """Mostly round one piece of work on its own pipe, as a kernel would have it."""
        rng, share, locked = self.rng, self.rng.choice([0.3, 0.8, 1]), []
        for item in items:
            pipe = item.steps(0)[-1].pipe if rng.random() < 0.85 else rng.choice(PIPES[kind])
            mode = int(rng.random() < 0.2)
            get = plain(f"get_buf {pipe}, {id}, {mode}", pipe, "get", flag=(id, mode))
            release = plain(f"rls_buf {pipe}, {id}, {mode}", pipe, "release", flag=(id, mode))
            is_work = any(step.kind in ("work", "access") for step in item.steps(0))
            locked += [get, item, release] if rng.random() < (share if is_work else 0.1) else [item]
        return locked

    def _vector(self, kind):
        (item,) = super()._vector(kind)

        def steps(core):
            mask, work = item.steps(core)
            work.large = True
            return [mask, work]

        return [Item(item.lines, steps)]

    def _push(self, kind):
        rng = self.rng
        paths = [("MTE3", "ub", "l1")] if kind == "aiv" else [("MTE1", "l1", "ub"), ("FIX", "l0c", "ub")]
        (pipe, source, target), peer = rng.choice(paths), rng.randrange(2) if kind == "aic" else 0
        dst, src, size = rng.randrange(0, 2048, 32), rng.randrange(0, 2048, 32), rng.choice([32, 256, 1024])
        touched = {"reads": {source: span(src, size)}, "writes": {target: span(dst, size)}}
        return plain(f"push_{pipe.lower()} {dst}, {src}, {size}, {peer}", pipe, "work", peer=peer, **touched)

    def _add_signals(self):
        rng = self.rng
        choices = [(kind, kind, 0) for kind in self.kinds]
        if len(self.kinds) == 2:
            choices += [("aiv", "aiv", 1), ("aic", "aiv", 2), ("aiv", "aic", 2)]
            choices += [("aic", "aiv", 4), ("aiv", "aic", 4)] * 4
        for id in range(rng.choice([0, 1, 3, 5])):
            sender, receiver, mode = rng.choice(choices)
            # Signals on one counter from several pipes have no fixed order, so the graph could not pair them.
            pipe = rng.choice(PIPES[sender][mode != 4 :])
            for _ in range(rng.choice([1, 1, 1, 2])):
                at = rng.randint(0, len(self.items[sender]))
                for number in (id, id + 16) if (sender, mode) == ("aic", 4) else (id,):
                    self.items[sender].insert(at, self._signal(pipe, mode, number))
                for number in (id, id + 16) if (receiver, mode) == ("aic", 4) else (id,):
                    lag = rng.randint(-3, 0) if rng.random() < self.early else rng.randint(2, 8)
                    self.items[receiver].insert(max(at + lag, 0), self._wait(receiver, mode, number))

    def _signal(self, pipe, mode, id):
        by_mode = f"ffts_cross_core_sync {pipe}, cross_core_config({mode}, {id})"
        return plain(f"set_intra_block {pipe}, {id}" if mode == 4 else by_mode, pipe, "signal", flag=(mode, id))

    def _wait(self, kind, mode, id):
        pipe = self.rng.choice(PIPES[kind])
        if mode == 4:
            return plain(f"wait_intra_block {pipe}, {id}", pipe, "await", flag=(4, id))
        return plain(f"wait_flag_dev {pipe}, {id}", pipe, "await", flag=id)
