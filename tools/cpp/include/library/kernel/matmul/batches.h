// Several products of one shape in one request.
#pragma once
#include "object.h"

namespace AscendC::emu::mm {

struct Batch {
    uint32_t count_a, count_b, stride_a, stride_b;
    bool accumulates = false;
    uint32_t loops = 1;
};

class BatchObject : public Object {
public:
    using Object::Object;

    void SetBatchNum(int32_t batchA, int32_t batchB) { set_count_a = batchA, set_count_b = batchB; }

protected:
    // For the calls of a cube core, which name no counts.
    Batch usual_batch(uint32_t stride_a, uint32_t stride_b, bool accumulates) const
    {
        auto usual = [&](int32_t set, int32_t own) {
            return uint32_t(set ?: form_a.layout == LayoutMode::NORMAL ? own : t.BatchNum);
        };
        return {usual(set_count_a, t.ALayoutInfoB), usual(set_count_b, t.BLayoutInfoB), stride_a, stride_b, accumulates};
    }

    void iterate_batch(Target to, Batch batch, bool is_sync, bool will_wait)
    {
        arrange(to, batch);
        if (to.is_in_ub) {
            submit_for_ub({Task::COMPUTE}, to.start, {0, 1, loop_size, loop_size});
            WaitGetTensorC();
        } else {
            submit_and_wait({Task::COMPUTE}, is_sync, will_wait);
        }
        extras = plain;
    }

    void iterate_loops(Batch batch, bool is_sequential, bool is_sync, bool will_wait)
    {
        require(workspace && traits.config.isNBatch, "IterateNBatch needs SetWorkspace, and isNBatch in the MatmulConfig");
        Target to{workspace, false, 0, is_sequential};
        if (is_sync || will_wait || !client) return iterate_batch(to, batch, is_sync, will_wait);
        arrange(to, batch);
        start_buffering(batch.loops);
        extras = plain;
    }

    // The results of the next loop, in the workspace.
    uint8_t* next_loop()
    {
        require(client, "GetBatchTensorC must follow IterateNBatch<false> on a vector core");
        return workspace + traits.result_bytes(results.offset(await_buffered() * results_per_loop));
    }
    void get_loop(void* ub) { copy_in(ub, next_loop(), {0, 1, loop_size, loop_size}); }

private:
    int32_t set_count_a = 0, set_count_b = 0;
    Extras plain;
    Spacing results;
    uint32_t results_per_loop = 0, loop_size = 0;

    struct Axes {
        uint32_t b, s, n, g, d;
    };

    // In BSNGD and SBNGD the matrices stand side by side, so the layout also gives their rows' pitch.
    static Spacing spacing(LayoutMode layout, Axes axes, uint32_t size, uint32_t& pitch)
    {
        if (layout != LayoutMode::BSNGD && layout != LayoutMode::SBNGD) return {size};
        require(axes.b && axes.s && axes.n && axes.g && axes.d, "this layout needs SetALayout, SetBLayout and SetCLayout");
        pitch = axes.n * axes.g * axes.d * (layout == LayoutMode::SBNGD ? axes.b : 1);
        if (layout == LayoutMode::SBNGD) return {axes.d};
        return {axes.d, axes.n * axes.g, uint64_t(axes.s) * pitch};
    }

    Spacing spacing(Operand& operand, LayoutMode layout, Axes axes, uint32_t count, uint32_t given) const
    {
        operand.pitch = pitch_of(operand, count, p.k);
        uint32_t size = operand.is_nz ? operand.pitch * round_up(operand.is_k_inner ? p.k : count, traits.line())
                                      : count * p.k;
        Spacing own = spacing(layout, axes, size, operand.pitch);
        return given ? Spacing{given} : own;
    }

    void arrange(Target to, Batch batch)
    {
        if (batch.accumulates) ascemu::refuse("enPartialSum in IterateBatch is not emulated; use enAtomic");
        uint32_t count = max(batch.count_a, batch.count_b);
        require(batch.count_a && batch.count_b && count % batch.count_a == 0 && count % batch.count_b == 0,
                "one of a batch's counts must divide the other", "they are %d and %d", batch.count_a, batch.count_b);
        require(form_a.layout != LayoutMode::NONE, "a batch needs a LayoutMode in its MatmulType");
        prepare(), aim(to), restart();
        require(!traits.is_mx, "a Matmul with scales takes no batches");
        plain = extras;
        extras.is_batch = true, extras.count_a = batch.count_a, extras.count_b = batch.count_b, extras.loops = batch.loops;
        extras.bias_stride = traits.config.isBiasBatch ? p.n : 0;
        // A result without the axis G is the sum along it.
        uint32_t groups = max(t.ALayoutInfoG, t.BLayoutInfoG);
        if (t.CLayoutInfoG == 1 && groups > 1) extras.summed = min(groups, count);
        require(count % extras.summed == 0, "a batch that is summed along G must hold whole groups");

        auto axes = [](auto... lengths) { return Axes{uint32_t(lengths)...}; };
        Axes a = axes(t.ALayoutInfoB, t.ALayoutInfoS, t.ALayoutInfoN, t.ALayoutInfoG, t.ALayoutInfoD);
        Axes b = axes(t.BLayoutInfoB, t.BLayoutInfoS, t.BLayoutInfoN, t.BLayoutInfoG, t.BLayoutInfoD);
        Axes c = axes(t.CLayoutInfoB, t.CLayoutInfoS1, t.CLayoutInfoN, t.CLayoutInfoG, t.CLayoutInfoS2);
        extras.a = spacing(p.a, form_a.layout, a, p.m, batch.stride_a);
        extras.b = spacing(p.b, form_b.layout, b, p.n, batch.stride_b);
        // A sequential write packs whole matrices.
        uint32_t columns = stored_columns(traits, p.n);
        bool is_packed = to.is_sequential || to.is_in_ub;
        p.is_sequential = false, p.pitch_c = traits.result_format == CubeFormat::NZ ? p.m : columns;
        extras.c = results = spacing(is_packed ? LayoutMode::NORMAL : form_c.layout, c, p.m * columns, p.pitch_c);
        results_per_loop = count / extras.summed, loop_size = results_per_loop * p.m * columns;
    }
};

}  // namespace AscendC::emu::mm
