from pathlib import Path

from ascemu.tools import cpp

SOURCE = Path(__file__).parent / "programs" / "modes.cpp"


def test_a_mode_left_set_names_its_line_and_the_call_that_restores_it(compiler):
    kernel, lines = cpp.load(SOURCE, "modes"), SOURCE.read_text().splitlines()
    for number in range(6):
        (found,) = kernel.run([63 ^ 1 << number]).diagnostics
        assert (found.code, found.lines) == ("state-left-set", [7 + number])
        assert lines[12 + number].endswith(f") {found.help.partition('end with ')[2]};")
    assert kernel.run([63], dirty=True).diagnostics == []
