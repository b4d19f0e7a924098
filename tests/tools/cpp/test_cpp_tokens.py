"""The tokenizer, and what reads source text with it."""

import random
import re
from pathlib import Path

import pytest
from ascemu.tools.cpp.dialect.includes import headers_named
from ascemu.tools.cpp.dialect.insertion import insertion
from ascemu.tools.cpp.dialect.kinds import Kind, guessed_kind
from ascemu.tools.cpp.dialect.names import allocation_name, buffer_names
from ascemu.tools.cpp.dialect.rewrite import rewrite
from ascemu.tools.cpp.dialect.tokens import DialectError, Tokens
from ascemu.tools.cpp.toolchain.uncovered import reason

from ascemu.isa import load_chip

A2 = load_chip().arch


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a::b->c /* d\n*/ e // f \\\n g\nh", ["a", "::", "b", "->", "c", "e", "h"]),
        ("1'000 1.5e-3f 'x' '\\'' \"a\\\"//\"", ["1'000", "1.5e-3f", "'x'", "'\\''", '"a\\"//"']),
        ('R"x(a)"\n#b)x" c', ['R"x(a)"\n#b)x"', "c"]),
        ('#define A "/*" \\\n b\nc\n  # pragma d /*\n*/ e\nf', ["c", "f"]),
        ("k<A<1 << 2>><<<n>>>", ["k", "<", "A", "<", "1", "<<", "2", ">", ">", "<<<", "n", ">", ">", ">"]),
        ('"open\nx /* open', ['"open', "x"]),
    ],
)
def test_text_falls_into_tokens(text, expected):
    tokens = Tokens(text)
    assert list(tokens) == expected
    assert [text[tokens.start(at) : tokens.end(at)] for at in range(len(tokens))] == expected


def test_line_marks_place_tokens_and_hide_system_headers():
    text = '# 7 "a\\\\b.asc"\nx\n# 1 "/usr/s.h" 1 3 4\ny\n# 9 "/usr/s.h" 3\nw\n# 20 "k1.asc" 2\n\nz'
    tokens = Tokens(text, is_preprocessed=True)
    assert [(token, *tokens.place(at)) for at, token in enumerate(tokens)] == [
        ("x", "a\\b.asc", 7),
        ("z", "k1.asc", 21),
    ]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (lambda depth: "__global__ void k() " + "{" * depth + "}" * depth, "brackets may nest at most 256"),
        (lambda depth: "k" + "<T" * depth + ">" * depth + "<<<1>>>();", "template arguments may nest at most 256"),
    ],
)
def test_nesting_has_a_limit(source, words):
    assert "ascemu" in rewrite(source(256), Kind.VECTOR, A2).text
    with pytest.raises(DialectError, match=words):
        rewrite(source(257), Kind.VECTOR, A2)


@pytest.mark.parametrize("source", ["; template void f<1>", "() = default;"])
def test_half_a_declaration_at_either_end_is_left_to_the_compiler(source):
    assert rewrite(source, Kind.VECTOR, A2).text == source


def test_each_of_thousands_of_loops_gives_an_address_register_its_own_variables():
    inner = "".join(f"for (int i{n} = 0; i{n} < 3; ++i{n}) {{ a = vag_b32(1, 2); }}\n" for n in range(3000))
    text = rewrite(f"void f() {{ for (int o = 0; ; ) {{ {inner} }} }}", Kind.VECTOR, load_chip("950pr").arch).text
    assert re.findall(r"counted_by<\d+>\((.*?)\)", text) == [f"o, i{n}" for n in range(3000)]


def test_loops_without_braces_have_a_limit_too():
    with pytest.raises(DialectError, match="loops may nest at most 256"):
        rewrite("for (i = 0; ; ) " * 257 + "a = vag_b32(1);", Kind.VECTOR, load_chip("950pr").arch)


def test_headers_are_found_in_directives_only():
    text = """#include "a#1.h" // #include "no.h"
        /* #include "no.h" */ puts("#include <no.h>");
        # include \\
            <b/c-d.h>
        #if defined(__has_include) && __has_include(<e.h>)
        #include NAME
    """
    assert list(headers_named(text)) == [
        ("a#1.h", True, True),
        ("b/c-d.h", False, True),
        ("e.h", False, False),
        (None, False, True),
    ]


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("pipe.InitBuffer(this->in, 2, n); p->InitBuffer<T>(s.out, n); // InitBuffer(old, 1)", ["in", "s.out"]),
        ("auto a = mem.Alloc<half>(n), b = mem.template Alloc<T, 4>(); mem.Alloc(1);", ["a", "b"]),
        ("pipe.InitBuffer(", []),
        ("pipe.InitBuffer(q, 1, 32); LocalTensor<decltype(pick(a,", ["q"]),
    ],
)
def test_buffers_take_their_variables_names(line, names):
    assert buffer_names(line) == names


@pytest.mark.parametrize(
    ("line", "name"),
    [("CHECK(aclrtMalloc((void**)&(d.x), n & 1, 0));", "d_x"), ("f(&y); aclrtMallocAlign32(p, n, 0); // &z", "")],
)
def test_an_allocation_takes_its_variables_name(line, name):
    assert allocation_name(line) == name


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("'HcclHandle' was not declared in this scope", "high-level library"),
        ("lib/matmul/x.h: No such file or directory", "high-level library"),
        ("'RegTensor' is not a member of 'AscendC'", "other chips"),
        ("Matmul.h: No such file or directory", None),
        ("tiling/platform/x.h: No such file or directory", None),
        ("'Summit' was not declared in this scope", None),
    ],
)
def test_a_missing_name_is_explained_if_it_is_the_vendors(message, words):
    assert words in reason(message) if words else reason(message) is None


DIALECT = """template <class T> struct S<__gm__ T> { using P = const __ubuf__ T* const; };
template <int N> __global__ __mix__(1, 2) [aicore] void k(__gm__ A<half, 2>* x, int n = f(1, 2)) {
    static __ubuf__ float a[2][N], b[4];
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    asm volatile("MOV %0, PC" : "=l"(n)); pipe.InitBuffer(q, 2, 64);
    p = (P)n + reinterpret_cast<__ubuf__ half*>(n);
}
int main() { aclrtMalloc(&x, 4, 0); ::ns::k<(1 > 2)><<<8, nullptr, s>>>(x); }
"""
SPLINTERS = [*"()[]{}<>;,=\"'#\\\n", "<<<", ">>>", "::", "/*", "//", 'R"(', "__global__", "__ubuf__", "__mix__", "asm"]


def test_mutated_sources_are_rewritten_line_for_line_or_refused():
    rng = random.Random(11)
    program = (Path(__file__).parent / "programs" / "launches.asc").read_text()
    refused = 0
    for _ in range(500):
        pieces = re.findall(r"\w+|\W", rng.choice((DIALECT, DIALECT, program)))
        for _ in range(rng.randint(1, 6)):
            at = rng.randrange(len(pieces) + 1)
            pieces[at : at + rng.choice((0, 1, 1, 5, 60))] = rng.choices(SPLINTERS, k=rng.randint(0, 2))
        lines = "".join(pieces).split("\n")
        source = "\n".join(f"{line} line_{number}" if number % 3 == 0 else line for number, line in enumerate(lines))
        guessed_kind([source], A2), list(headers_named(source)), buffer_names(source), allocation_name(source)
        line = rng.randint(1, len(lines))
        assert not (found := insertion(source, line, False)) or 1 <= found.before_line <= line
        try:
            after = rewrite(source, Kind.VECTOR, A2).text.split("\n")
        except DialectError as error:
            assert 1 <= error.line <= len(lines)
            refused += 1
            continue
        assert len(after) == len(lines)
        for number, text in enumerate(after):
            if "ascemu" not in text and "= 0" not in text:  # a rule may gather its own construct on one line
                assert set(re.findall(r"line_(\d+)", text)) <= {str(number)}
    assert 50 < refused < 450
