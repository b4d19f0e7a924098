"""The parts that need no compiler."""

import re
import struct
from unittest.mock import Mock

import pytest
from ascemu.tools.cpp.dialect.kinds import Kind, guessed_kind
from ascemu.tools.cpp.dialect.prototypes import intrinsics, prototypes
from ascemu.tools.cpp.dialect.rewrite import rewrite
from ascemu.tools.cpp.dialect.tokens import DialectError
from ascemu.tools.cpp.running.operands import NoOverload, instruction_for, signature
from ascemu.tools.cpp.wire import DOUBLE, GM_WINDOW, POINTER, TYPES, UB_WINDOW

from ascemu.isa import F16, F32, INSTRUCTIONS, S32, U16, load_chip

A2 = load_chip().arch
TAGS = {dtype.name: tag for tag, dtype in TYPES.items()}
HEAD = '# 1 "k.asc"\n'


def rewritten(source):
    text = rewrite(HEAD + source, Kind.VECTOR, A2).text.removeprefix(HEAD)
    assert text.count("\n") == source.count("\n")
    return re.sub(r"\s|::ascemu::|(?<=launcher)<\d+>", "", text)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("p = (__ubuf__ half *)base;", "p=(half*)(Ub)base;"),
        ("return (const __ubuf__ typename T::E*)(a + 1);", "return(consttypenameT::E*)(Ub)(a+1);"),
        ("reinterpret_cast<__ubuf__ float*>(n)", "ub_cast<float*>(n)"),
        ("void f(__ubuf__ T*) const; sizeof(__ubuf__ T*) * 2", "voidf(T*)const;sizeof(T*)*2"),
        ("(__gm__ T*)p; (__ubuf__ T**)q", "(T*)p;(T**)q"),
        ('puts("__gm__ k<<<1>>>() [aicore]");', 'puts("__gm__k<<<1>>>()[aicore]");'),
        ("c = '\"'; n = 1'000; [aicore] f('\"');", "c='\"';n=1'000;f('\"');"),
        ("else a::k<T, (1 > 2)>\n<<<n >> 1, 0, s>>>(x);",
         "elselauncher([](autoascemu_f)->decltype(ascemu_f(a::k<T,(1>2)>)){throw;},"
         "[](auto&...ascemu_args){a::k<T,(1>2)>(ascemu_args...);},n>>1,0,s)(x);"),
        ("if (on) k<<<1>>>();", "if(on)launcher([](autoascemu_f)->decltype(ascemu_f(k)){throw;},"
         "[](auto&...ascemu_args){k(ascemu_args...);},1)();"),
        ("if (on) ::k<<<1>>>();", "if(on)launcher([](autoascemu_f)->decltype(ascemu_f(::k)){throw;},"
         "[](auto&...ascemu_args){::k(ascemu_args...);},1)();"),
        ("using P = __ubuf__ T*; p = (P)1'024;", "usingP=T*;p=(P)(Ub)1'024;"),
        ("{ static __cc__ float a[2][N], b[]; }",
         '{staticauto&a=*reinterpret_cast<float(*)[2][N]>(reserve("__cc__",sizeof(float[2][N]),1024));'
         'staticauto&b=*reinterpret_cast<float(*)[]>(reserve("__cc__",0,1024));}'),
        ("; __ubuf__ T a, b[2]; __ubuf__ T c [[maybe_unused]];", ";Ta,b[2];Tc[[maybe_unused]];"),
        ("inline uint32_t get_block_idx(); [host, aicore] f();", "f();"),
        ("friend O& operator<<<T>(O&, V);", "friendO&operator<<<T>(O&,V);"),
        ("template <class T> struct S<__gm__ T> {\n using type = T; };", ";"),
        ("struct S { S() = default; ~S() = default; };", "structS{voidascemu_no_constructor()const{};~S()=default;};"),
        ("template <int N> void f(int); template void f<1>(int);", "template<intN>voidf(int);templatevoidf<1>(int);"),
        ("template <int N, class T> void f(T*); template <int N> void f(int*); template void f<1>(__gm__ int* p);",
         "template<intN,classT>voidf(T*);template<intN>voidf(int*);"
         "[[gnu::used]]staticvoidascemu_instance27(int*ascemu_0){f<1>((int*)ascemu_0);};"),
        ("struct S { S() = default; S(int); };", "structS{S()=default;S(int);};"),
        ('asm volatile("MOV %0, PC\\n" : "+l"(pc)); asm("nop");', '(pc)=0;asm("nop");'),
    ],
)  # fmt: skip
def test_the_dialect_becomes_plain_cpp(source, expected):
    assert rewritten(source) == expected


def test_system_headers_stay_as_they_are():
    text = '# 1 "/usr/include/a.h" 1 3\ninline __attribute__((always_inline)) void f();\n'
    assert rewrite(text, Kind.VECTOR, A2).text == text


def test_kernels_have_their_kinds_and_parameters():
    source = """
        extern "C" __global__ __cube__ void a(__gm__ half* x, Map<int, 2> table, int n = f(1, 2)) {}
        template <int N> __mix__(1, 1) __global__ void b(void) {}
        __global__ __attribute__((aiv)) void c(int);
        __global__ void c(int) {}
        __global__ void d(int* p) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2); }
        __global__ void e() {}
    """
    assert [kernel[:3] for kernel in rewrite(HEAD + source, Kind.VECTOR, A2).kernels] == [
        ("a", "cube", ("x", "table", "n")),
        ("b", "mix-1-1", ()),
        ("c", "vector", ("",)),
        ("d", "mix", ("p",)),
        ("e", "mix", ()),
    ]


@pytest.mark.parametrize("source", ["\nk<<<1>>(x);", "\n__global__ __mix__(2, 3) void k() {}", "\n__global__ int n;"])
def test_a_broken_dialect_is_refused_at_its_line(source):
    with pytest.raises(DialectError) as refusal:
        rewrite(HEAD + source, Kind.VECTOR, A2)
    assert (refusal.value.file, refusal.value.line) == ("k.asc", 2)


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("Add(z, x, y, n); // no Mmad", "vector"),
        ("mad(c, a, b)", "cube"),
        ("if ASCEND_IS_AIV { return; } Mmad();", "cube"),
        ("Mmad(); vexp()", "mix"),
        ('puts("Mmad");', "vector"),
        ("#ifdef __DAV_CUBE__\n#define GO(x) vexp(x)\n#endif", "mix"),
    ],
)
def test_an_unstated_kind_is_guessed(source, kind):
    assert guessed_kind([source], A2) == kind


def test_every_vector_copy_and_cube_instruction_is_offered():
    by_hand = {"set_va_reg_sb", "vmrgsort4"}
    offered = set(re.findall(r"inline \w+ (\w+)\(", prototypes(INSTRUCTIONS, A2)))
    piped = {name for name, instruction in INSTRUCTIONS.items() if instruction.pipe != 0}
    assert piped - offered == by_hand | {"set_deqscale.f16"}
    assert offered == set(intrinsics(A2))


def call(mnemonic, *arguments):
    """Each argument is its type, with * for a pointer, and its bits."""
    tags = [DOUBLE if name == "f64" else TAGS[name.rstrip("*")] | POINTER * name.endswith("*") for name, _ in arguments]
    found = signature(instruction_for(A2, mnemonic, tags, Mock(caller="")), tags)
    values = [source.value([bits for _, bits in arguments]) for source in found.sources]
    return found, dict(zip((operand.name for operand in found.form.inputs()), values, strict=True))


def test_a_scalar_is_converted_to_the_pointers_type():
    half = struct.unpack("<Q", struct.pack("<d", 0.5))[0]
    strides = [("s32", 1)] * 5
    found, values = call("vadds", ("f16*", UB_WINDOW + 64), ("f16*", 32), ("f64", half), *strides)
    assert (found.types, values["dst"], values["src"], values["scalar"]) == ((F16,), 64, 32, 0x3800)
    assert call("vadds", ("s16*", 0), ("s16*", 0), ("s32", (1 << 64) - 2), *strides)[1]["scalar"] == 0xFFFE


@pytest.mark.parametrize(("pointer", "value"), [("f32*", ("u32", 0x40400000)), ("s16*", ("f16", 5))])
def test_a_cube_fill_takes_the_bits_of_its_value(pointer, value):
    found, values = call("create_cbuf_matrix", (pointer, 0), ("s64", 1), value)
    assert (found.types[0].name, values["value"]) == value


def test_a_packed_word_is_spelled_out():
    word = 3 << 56 | 0xA << 52 | 0x123 << 40 | 0xBC << 32 | 7 << 16 | 2
    assert list(call("vexp", ("f32*", 0), ("f32*", 0), ("u64", word))[1].values())[2:] == [3, 2, 7, 0xABC, 0x123]
    word = 9 << 56 | 2 << 48 | 0x060504030201
    selected = call("vsel", *[("f16*", 0)] * 3, ("u64", word))[1]
    assert list(selected.values())[3:] == [9, 1, 2, 3, 4, 5, 6, 2]


def test_the_suffix_comes_from_the_data_pointers():
    ones = [("s32", 1)] * 7
    assert call("vcmpv_lt", ("u8*", 0), ("f32*", 0), ("f32*", 0), *ones)[0].types == (F32,)
    assert call("vgather", ("u16*", 0), ("u32*", 0), *ones[:3])[0].types == (U16,)
    found, values = call("copy_matrix_cc_to_gm", ("f16*", GM_WINDOW + 5), ("s32*", 0), ("u64", 1), ("u64", 2))
    assert (found.types, values["dst"]) == ((F16, S32), 5)
    assert call("set_deqscale", ("f16", 0x3C00))[0].instruction.mnemonic == "set_deqscale.f16"
    with pytest.raises(NoOverload, match="vexp works on f16, f32, but its pointers have s32"):
        call("vexp", ("s32*", 0), ("s32*", 0), *ones[:5])
