// What the kernels that test Matmul share. `Options` is filled by test_matmul.py.
#pragma once
#include "cases.h"
#include "lib/matmul_intf.h"

struct Options {
    TCubeTiling t;
    int32_t transposeA, transposeB, atomic, scales, hf32, byTile, sequential, batchA, batchB;
};

struct Arguments {
    GM_ADDR a;
    GM_ADDR b;
    GM_ADDR bias;
    GM_ADDR extra;
    GM_ADDR c;
    Options o;
};

template <class T, CubeFormat FORMAT = CubeFormat::ND, TPosition POSITION = TPosition::GM>
using In = MatmulType<POSITION, FORMAT, T, true>;
template <class T, CubeFormat FORMAT = CubeFormat::ND, TPosition POSITION = TPosition::GM>
using Out = MatmulType<POSITION, FORMAT, T>;
template <class T, LayoutMode LAYOUT>
using Batched = MatmulType<TPosition::GM, CubeFormat::ND, T, true, LAYOUT>;

template <class Mm>
void set_inputs(Mm& mm, const Arguments& x)
{
    mm.SetTensorA(global<typename Mm::SrcAT>(x.a), x.o.transposeA);
    mm.SetTensorB(global<typename Mm::BType::T>(x.b), x.o.transposeB);
    if (x.o.t.isBias) mm.SetBias(global<typename Mm::BiasT>(x.bias));
    if (x.o.scales == 1) mm.SetQuantScalar(global<uint64_t>(x.extra).GetValue(0));
    if (x.o.scales == 2) mm.SetQuantVector(global<uint64_t>(x.extra));
}

template <class Mm>
void multiply(Mm& mm, const Arguments& x)
{
    auto c = global<typename Mm::DstT>(x.c);
    set_inputs(mm, x);
    if (x.o.hf32) mm.SetHF32(true);
    if (!x.o.byTile) mm.IterateAll(c, x.o.atomic, x.o.sequential);
    for (int i = 0; x.o.byTile && mm.Iterate(); ++i) {
        mm.GetTensorC(c[x.o.sequential * i * x.o.t.baseM * x.o.t.baseN], x.o.atomic, x.o.sequential);
    }
    if (x.o.hf32) mm.SetHF32(false);
}
