from pathlib import Path

import pytest
from ascemu.tools.reference.lookup import describe, example
from ascemu.tools.reference.pages import REGENERATE, pages, stale_pages

import ascemu

ARCH = ascemu.load_chip().arch
DOCS = Path(__file__).parents[3] / "docs"


def test_the_generated_pages_are_current():
    assert stale_pages(DOCS) == [], f"run {REGENERATE}"


def test_a_changed_page_is_noticed(tmp_path):
    (tmp_path / "isa").mkdir()
    for name, text in pages().items():
        (tmp_path / name).write_text(text + "edited" * (name == "inferred.md"), encoding="utf-8")
    assert stale_pages(tmp_path) == ["inferred.md"]


@pytest.mark.parametrize("instruction", ARCH.instructions.values(), ids=str)
def test_the_example_runs_and_is_described(instruction):
    kernel = ascemu.assemble(example(ARCH, instruction))
    assert any(statement.instruction is instruction for code in kernel.code.values() for statement in code)
    assert [error.message for error in ascemu.run(kernel).errors] == []
    text = describe(ARCH, instruction, 120)
    assert all(operand.name in text for form in instruction.forms for operand in form.operands)


def test_operands_are_listed_in_positional_order_with_their_true_defaults():
    text = describe(ARCH, ARCH.instructions["copy_matrix_cc_to_gm"], 200)
    assert "dst, src[, sid], n_size, m_size[, dst_stride," in text
    assert "contiguous" not in next(line for line in text.split("\n") if line.startswith("  quant_pre"))
    assert "contiguous" in describe(ARCH, ARCH.instructions["vadd"], 200)
