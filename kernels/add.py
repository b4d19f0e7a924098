"""The reference of the four adds. Any inputs will do."""

from ascemu.isa import Array


def reference(x: Array, y: Array) -> dict[str, Array]:
    return {"z": x + y}
