import pytest
from ascemu.tools.cpp.dialect.insertion import insertion


@pytest.mark.parametrize(
    ("text", "each_turn", "expected"),
    [
        ("a();\n  HERE(x);", False, (2, "  ", ";")),
        ("{ // for (;;)\n#pragma unroll\n/* if (x)\n*/\nHERE(x);", False, (5, "", ";")),
        ("case 1:\n  HERE(x);", False, (2, "  ", ";")),
        ("a();\nfor (int i = 0; i < 4; ++i)\n  HERE(x);", True, (3, "  ", ",")),
        ("if (x) a();\nelse\n  ns::HERE<T>(x);", False, (3, "  ", ",")),
        ("a();\n float v =\n    t.HERE(0);", False, (2, " ", ";")),
        ("a();\nsum = f(1)\n  + t.HERE(0);", False, (2, "", ";")),
        ("a();\nif (x)\n  return HERE(0);", False, (2, "", ";")),
        ("a();\nfor (;;) HERE(x);", False, (2, "", ";")),
        ("a();\nfor (;;) HERE(x);", True, None),
        ("if (x) a();\nelse HERE(x);", False, None),
        ("a();\n#pragma unroll 4\n  for (;;) HERE(x);", False, (2, "  ", ";")),
        ("a();\nx ? b() :\n  HERE(x);", False, (2, "", ";")),
        ("#define HERE(x) \\\n do { b(x); } while (0)\na();\nif (x)\n  HERE(x);", False, (4, "", ";")),
        ("a(); /* so\nfar */ HERE(x);", False, None),
        ("a(); // no /*\nHERE(x);", False, (2, "", ";")),
        ("void f() { HERE(x); }", False, None),
    ],
)
def test_a_call_goes_where_it_runs_just_before_another(text, each_turn, expected):
    assert insertion(text, text[: text.rindex("HERE")].count("\n") + 1, each_turn) == expected
