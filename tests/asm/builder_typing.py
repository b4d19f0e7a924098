"""For mypy, which fails on an error here and also on a `type: ignore` that hides none. It is never run."""

import ascemu


def accepted(k: ascemu.Builder) -> ascemu.Kernel:
    xs, x, r = k.buffer("xs", "ub", 256), k.input("x", "f16", 128), k.reg()
    with k.loop(4) as i, k.if_((i > 1) & (r != 0)):
        r += 2 * i
        k.vadd.f16(xs[i & 1], xs, xs, repeat=r)
    k.copy_gm_to_ubuf(xs, x, len_burst=8)
    k.copy_gm_to_ubuf(xs, x, 0, 1, 8)
    k.mad["f32", "f16"](0, 0, 0, 16, 16, 16)
    k.set_flag(k.PIPE_V, k.PIPE_S, 0)
    k.printf("%d %d", r, k.nd_para(nd_num=1))
    return k.build()


def on_registers(k: ascemu.Builder, xs: ascemu.builder.Buffer) -> None:
    with k.vf(), k.vloop(4) as i:
        k.vlds.f32(k.v[0], xs, i * 64, k.NORM)
        k.vadd.u8(k.v[1], k.v[0], k.v[0], k.p[0])
        k.vlds.f32(xs, xs, 0, k.NORM)  # type: ignore[call-overload]


def refused(k: ascemu.Builder, xs: ascemu.builder.Buffer, r: ascemu.builder.Reg) -> None:
    k.vad.f16(xs)  # type: ignore[attr-defined]
    k.vadd.u8(xs, xs, xs)  # type: ignore[call-arg, arg-type]
    k.vadd.e4m3(xs, xs, xs)  # type: ignore[attr-defined]
    k.vadd(xs, xs, xs)  # type: ignore[operator]
    k.vadd.f16(xs, xs, xs, repeats=1)  # type: ignore[call-overload]
    k.copy_gm_to_ubuf(xs, 0)  # type: ignore[call-overload]
    k.get_block_idx(r + 1)  # type: ignore[arg-type]
    k.jmp("done")  # type: ignore[arg-type]
    ascemu.sweep("add", jobs="2")  # type: ignore[arg-type]
