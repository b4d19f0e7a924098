from pathlib import Path

import pytest
from ascemu.tools.reference.lookup import describe, example
from ascemu.tools.reference.pages import REGENERATE, pages, stale_pages

import ascemu
from ascemu.isa import first_chips, with_bodies

ARCH = ascemu.load_chip().arch
DOCS = Path(__file__).parents[3] / "docs"


def test_the_generated_pages_are_current():
    assert list(stale_pages(DOCS)) == [], f"run {REGENERATE}"


def test_a_changed_page_is_noticed(tmp_path):
    for name, text in pages().items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "edited" * (name == "inferred.md"), encoding="utf-8")
    assert list(stale_pages(tmp_path)) == ["inferred.md"]


@pytest.mark.parametrize(
    ("arch", "instruction"),
    [pytest.param(arch, it, id=f"{arch.name}-{it}") for arch in first_chips() for it in arch.instructions.values()],
)
def test_the_example_runs_and_is_described(arch, instruction):
    kernel = ascemu.assemble(example(arch, instruction))
    assert any(it.instruction is instruction for code in kernel.code.values() for it in with_bodies(code))
    assert [error.message for error in ascemu.run(kernel).errors] == []
    text = describe(arch, instruction, 120)
    assert all(operand.name in text for form in instruction.forms for operand in form.written())


def test_operands_are_listed_in_positional_order_with_their_true_defaults():
    text = describe(ARCH, ARCH.instructions["copy_matrix_cc_to_gm"], 200)
    assert "dst, src[, sid], n_size, m_size[, dst_stride," in text
    assert "contiguous" not in next(line for line in text.split("\n") if line.startswith("  quant_pre"))
    assert "contiguous" in describe(ARCH, ARCH.instructions["vadd"], 200)
