"""NumPy views for access patterns."""

import numpy as np

from ascemu.isa import Access, Array


class Window:
    """Lays an access over the bytes of a memory, with a first axis for the cores."""

    def __init__(self, access: Access) -> None:
        self.access = access
        self.dtype, self.lanes = access.dtype, access.lanes
        self.offset, self.shape, self.strides = access.offset, access.shape, access.strides
        self.index: Array | None = None
        low, self.end = access.extent
        if access.index is None and (access.lanes is None or self._may_overhang(access)):
            return
        # Every byte as the start of an element, so that any pattern is an index into it.
        self.offset, self.shape, self.strides = low, (self.end - low - self.dtype.itemsize + 1,), (1,)
        self.index = access.addresses() - low
        if access.lanes is not None:
            self.lanes = np.broadcast_to(access.lanes, access.shape)
            self.index = np.where(self.lanes, self.index, 0)

    def _may_overhang(self, access: Access) -> bool:
        """Whether a strided view can hold the disabled lanes too."""
        low, high = Access(access.space, "", access.offset, access.dtype, access.shape, access.strides).extent
        if access.space == "gm" or low < 0 or high > self.end + 4096:
            return (low, high) == access.extent
        self.end = high
        return True

    def open(self, memory: Array, origin: int, cores: int, pitch: int) -> Array:
        return np.ndarray((cores, *self.shape), self.dtype, memory, origin + self.offset, (pitch, *self.strides))

    def read(self, view: Array) -> Array:
        return view if self.index is None else view[:, self.index]

    def write(self, view: Array, values: Array) -> None:
        if self.index is None:
            if self.lanes is None:
                view[...] = values
            else:
                np.copyto(view, values, "unsafe", self.lanes)
        elif self.lanes is None:
            view[:, self.index] = values
        else:
            view[:, self.index[self.lanes]] = np.broadcast_to(values, (len(view), *self.index.shape))[:, self.lanes]

    def read_bytes(self, view: Array) -> Array:
        """A copy with a last axis for each element's bytes, and zeros in disabled lanes."""
        copy: Array = np.array(self.read(view), order="C")[..., None].view(np.uint8)
        if self.lanes is not None:
            copy *= self.lanes[..., None]
        return copy

    def write_bytes(self, view: Array, values: Array) -> None:
        whole = np.broadcast_to(values, (*values.shape[:-1], self.dtype.itemsize))
        self.write(view, np.ascontiguousarray(whole).view(self.dtype)[..., 0])
