"""A core's place, the counter, printing and aborting."""

import pytest
from ascemu.tools.bench import empty, f16, place, s16

PLACE = "get_block_idx x1\nget_block_num x2\nget_subblockid x3\nget_subblockdim x4\nget_coreid x5\n"


def test_place_in_a_vector_kernel(bench):
    after = bench.run(PLACE, blocks=3)
    assert [after.on(block).registers[1:6] for block in range(3)] == [[b, 3, 0, 1, b] for b in range(3)]


def test_place_in_a_mix_kernel(bench):
    after = bench.run(f".aic\n{PLACE}.aiv\n{PLACE}", blocks=2)
    assert after.on("block1.aic").registers[1:6] == [1, 2, 0, 1, 1]
    assert after.on("block1.aiv0").registers[1:6] == [1, 2, 0, 2, 2]
    assert after.on("block1.aiv1").registers[1:6] == [1, 2, 1, 2, 3]


def test_a_later_block_reuses_a_core(bench):
    after = bench.run("get_coreid x1", blocks=21, core="aic", chip="910b4")
    assert after.on(20).registers[1] in range(20)


def test_get_sys_cnt_ticks_at_50_mhz(bench):
    source = "get_sys_cnt x1\nspin: add x3, x3, 1\nblt x3, 2000, spin\nget_sys_cnt x2"
    after = bench.run(source, chip="910b1")
    assert after.registers[1] == 0
    assert after.registers[2] == pytest.approx(after.cycles * 50 / 1850, abs=1.5)


@pytest.mark.parametrize(
    ("operands", "text"),
    [
        ('"%d %u", -1, -1', "-1 18446744073709551615"),
        ('"%5d|%-5d|%05d", 42, 42, 42', "   42|42   |00042"),
        ('"%x %#X %o %c %%", 255, 255, 8, 65', "ff 0XFF 10 A %"),
        ('"%hhd %hu", 255, -1', "-1 65535"),
        ('"%.2f %g", 1.5, x1', "1.50 2"),
        ('"%hf", x2', "1.500000"),
        ('"a;b\\t#\\n"', "a;b\t#\n"),
    ],
)
def test_printf_formats_as_c_does(bench, operands, text):
    assert bench.run(f"mov x1, 0x40000000\nmov x2, 0x3E00\nprintf {operands}").stdout == text


def test_printf_is_grouped_by_block(bench):
    assert bench.run('get_block_idx x1\nprintf "a%d ", x1\nprintf "b%d ", x1', blocks=2).stdout == "a0 b0 a1 b1 "


def test_assert_stops_only_when_false(bench):
    source = 'mov x1, {}\nassert x1 < 8, "x1 is %d", x1\nprintf "on"'
    assert bench.run(source.format(7)).stdout == "on"
    after = bench.run(source.format(8), expect="trap")
    assert "x1 is 8" in after.result.errors[0].message
    assert after.stdout == ""


def test_trap_aborts(bench):
    after = bench.run('printf "before"\ntrap\nprintf "after"', expect="trap")
    assert (after.stdout, after.result.errors[0].lines) == ("before", [2])


@pytest.mark.parametrize(
    "mnemonic", ["dump.gm", "dump.ub", "dump.l1", "dump.l0a", "dump.l0b", "dump.l0c", "dump.bt", "dump.fb"]
)
def test_dump_prints_rows(bench, mnemonic):
    after = bench.run(f'{mnemonic}.s16 data, 3, "here", 2', data=place(mnemonic[5:], s16(1, -20, 3, 4)))
    assert after.stdout == "here s16[3]:\n     0:   1 -20\n     2:   3\n"


def test_dump_marks_unwritten_elements_and_reports_nothing(bench):
    after = bench.run('st.ub.f16 z, 1.5\ndump.ub.f16 z, 2, "z"', z=empty("ub", "f16", 2))
    assert (after.stdout, after.codes) == ("z f16[2]:\n     0: 1.5   ?\n", [])


@pytest.mark.no_values
def test_dump_takes_no_time(bench):
    assert bench.run("mov x1, 1\ndump.ub.f16 z, 1", z=f16(1)).cycles == bench.run("mov x1, 1").cycles
