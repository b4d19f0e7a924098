"""The functions, loops and branches of C++ text, as the debugger reads them."""

import pytest
from ascemu.tools.cpp.debugging.outline import Outline

TEXT = """\
namespace ops {
template <class T, int N = sizeof(T)>
class Op {
public:
    Op(int n) : count{n}, other(n) {
        Params p{1, 2};
    }
    ~Op() {}
    // A comment.
    __attribute__((noinline)) void Run(int how) const
    {
        auto twice = [&](int i) {
            work(i);
        };
        if ASCEND_IS_AIV {
            a();
        } else if (how)
            b();
        switch (how) {
            case 1:
                c();
                break;
            default:
                d();
        }
#ifdef ONE
        e();
#else
        do
            f();
        while (g());
#endif
        h(1,
          2);
    }
};
}
"""
OUTLINE = Outline(TEXT)


@pytest.mark.parametrize(("line", "name"), [(3, "Op"), (6, "Op"), (8, "~Op"), (13, "twice"), (16, "Run"), (34, "Run")])
def test_a_line_is_in_its_innermost_function(line, name):
    assert OUTLINE.function(line).name == name


@pytest.mark.parametrize(
    ("line", "first", "last"),
    [(6, 6, 7), (16, 16, 17), (18, 18, 18), (21, 21, 22), (27, 27, 28), (30, 30, 31), (34, 33, 35)],
)
def test_a_line_reaches_to_the_end_of_what_runs_only_with_it(line, first, last):
    assert list(OUTLINE.reach(line)) == list(range(first, last + 1))


def test_a_comment_stands_for_the_function_after_it_without_its_lambdas():
    assert list(OUTLINE.reach(9)) == [10, 11, *range(15, 36)]


def test_only_the_lines_of_a_loop_are_in_it():
    assert [line for line in range(1, 38) if OUTLINE.in_loop(line, line)] == [29, 30, 31]


@pytest.mark.parametrize("broken", ["void g() { h(; }", "void g() {" + "{" * 5000, "} } if", "void g() { for"])
def test_text_that_does_not_parse_leaves_what_came_before(broken):
    assert Outline("void f() {\n    a();\n}\n" + broken).function(2).name == "f"
