import numpy as np
import pytest

import ascemu

from .conftest import PROGRAMS

PROGRAM = PROGRAMS / "registers.asc"
X = np.arange(200, dtype=np.float32) - 30


@pytest.fixture(scope="module")
def run(compiler):
    kernel = ascemu.load(PROGRAM, chip="950pr")
    return lambda what, n=64, **options: kernel.run([X[:n], np.zeros(n, np.float32), n, what], **options)


def texts(found):
    return [mark.location.text.strip() for mark in found.marks]


@pytest.mark.parametrize("what", [0, 1])
def test_a_loop_advances_its_pointers_and_its_count(run, what):
    result = run(what, 200)
    assert result.diagnostics == [] and result.outputs["z"].tolist() == (X * X).tolist()


def test_a_copy_of_a_register_keeps_its_value(run):
    result = run(2)
    assert result.diagnostics == [] and result.outputs["z"].tolist() == (3 * X[:64]).tolist()


def test_a_missing_fence_names_both_lines(run):
    found = run(3).diagnostics[0]
    assert found.code == "missing-barrier"
    assert [text.split("// ")[1] for text in texts(found)] == ["first store", "second load"]


def test_scalar_code_sees_what_its_function_has_stored(run):
    result = run(4)
    assert result.diagnostics == [] and result.outputs["z"].tolist() == [2 * X[5]] * 64


def test_no_register_outlives_its_function(run):
    assert [found.code for found in run(5).diagnostics] == ["uninitialized-read"]


def test_a_race_is_mended_outside_the_function(run):
    (found,) = run(7, auto_sync=False).diagnostics
    assert found.code == "race" and texts(found)[1].endswith("// direct")
    assert {edit.before_line for edit in found.fix} == {found.marks[1].location.line}


def test_a_pointer_into_gm_is_out_of_bounds(run):
    assert "out-of-bounds" in [found.code for found in run(9).diagnostics]


@pytest.mark.parametrize(("what", "message"), [(6, "only in __VEC_SCOPE__"), (8, "cannot stand inside")])
def test_instructions_out_of_place_are_refused(run, what, message):
    with pytest.raises(ascemu.InputError, match=message):
        run(what)


@pytest.mark.parametrize("what", [20, 21])
def test_a_cast_to_the_shared_scalar_buffer_is_refused_where_it_is_reached(run, what):
    with pytest.raises(ascemu.InputError, match=r"registers.asc:\d+.*__ssbuf__ pointer"):
        run(what)


def test_cores_that_compute_at_once_keep_their_own_functions_and_print_in_order(compiler, capfd):
    x, block = np.arange(100 * 64, dtype=np.float32).reshape(100, 64), np.arange(100)[:, None]
    result = ascemu.load(PROGRAMS / "unequal_cores.asc", chip="950pr").run([x], blocks=100)
    assert result.diagnostics == []
    assert np.array_equal(result.outputs["x"], np.where(block % 5 == 4, 2 * x, x) + block % 3)
    assert capfd.readouterr().out.split() == [str(number) for number in range(100)]
