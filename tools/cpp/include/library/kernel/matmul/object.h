// A Matmul object without its types. It gathers a product from the calls, and turns the rest into requests: a cube core
// or a coupled core carries those out itself, and a vector core posts them.
#pragma once
#include <new>

#include "server.h"

namespace AscendC::emu::mm {

// The place and layout of A, B or C, from its MatmulType.
struct Form {
    Hardware memory;
    CubeFormat format;
    LayoutMode layout;
    bool may_transpose;
};

// Where a result goes: GM, or a tensor in UB.
struct Target {
    void* start;
    bool is_in_ub;
    uint8_t atomic = 0;
    bool is_sequential = false;
};

class Object {
public:
    Object(const Traits& traits, Form a, Form b, Form c) : traits(traits), form_a(a), form_b(b), form_c(c) {}
    Object(const Object&) = default;
    // Kernels pick one of several registered objects in this way. Those of one type have the same traits.
    Object& operator=(const Object& other) { return this == &other ? *this : *new (this) Object(other); }
    ~Object() { End(); }

    void SetOrgShape(int m, int n, int k) { SetOrgShape(m, n, k, k); }
    void SetOrgShape(int m, int n, int ka, int kb, int kc = 0)
    {
        allow(traits.config.enableSetOrgShape, "enableSetOrgShape");
        t.M = m, t.N = n, t.Ka = ka, t.Kb = kb, own_pitch_c = kc;
    }
    void SetSingleShape(int m, int n, int k) { SetTail(m, n, k); }
    void SetTail(int m = -1, int n = -1, int k = -1)
    {
        if (m != -1) t.singleCoreM = m;
        if (n != -1) t.singleCoreN = n;
        if (k != -1) t.singleCoreK = k;
        restart();
    }
    void DisableBias() { p.bias_source = Source::NONE; }
    void ClearBias() { DisableBias(); }
    void SetQuantScalar(uint64_t word) { set_scales(word, Source::SCALAR); }
    void SetQuantVector(const GlobalTensor<uint64_t>& words) { set_scales(uint64_t(words.pointer()), Source::GM); }
    void SetQuantVector(const LocalTensor<uint64_t>& words)
    {
        Operand given = reach(SCALES, words, words.pointer());
        set_scales(given.address, given.source);
    }
    void SetSparseIndex(const GlobalTensor<uint8_t>& index) { extras.index = uint64_t(index.pointer()); }
    void SetUserDefInfo(uint64_t info) { extras.user_info = info; }
    void SetSelfDefineData(uint64_t data)
    {
        allow(traits.config.enableSetDefineData, "enableSetDefineData");
        extras.user_data = data;
    }
    void SetHF32(bool isOn = false, int32_t transMode = 0)
    {
        p.is_hf32 = isOn, p.hf32_rounds_away = transMode == 1;
        if ASCEND_IS_NOT_AIV SetHF32Mode(p.is_hf32), SetHF32TransMode(p.hf32_rounds_away);
    }
    void SetSubBlockIdx(uint8_t index) { sub_block = index; }
    uint8_t GetSubBlockIdx() const { return sub_block; }
    template <class T>
    void SetWorkspace(const GlobalTensor<T>& tensor)
    {
        workspace = (uint8_t*)tensor.pointer(), workspace_bytes = 0;
    }
    template <class T>
    void SetWorkspace(const T* start, int count)
    {
        workspace = (uint8_t*)start, workspace_bytes = bytes_of<T>(count);
    }
    // Only chips without a fixpipe need this.
    void SetLocalWorkspace(const LocalTensor<uint8_t>& tensor) { room = tensor; }

    void WaitIterateAll() { await(); }
    void WaitIterateBatch() { await(); }
    void WaitGetTensorC()
    {
        if constexpr (!IS_COUPLED) await_stores(), order(HardEvent::MTE2_V);
    }
    void End()
    {
        if (holds_tile && (g_coreType != AIV || Client::is_open(client))) submit({Task::RELEASE});
        if (Client::is_open(client)) await_stores();
        if ASCEND_IS_NOT_AIV engine.drain();
        holds_tile = false;
        restart();
    }

    // For REGIST_MATMUL_OBJ, in a mix kernel.
    const Traits& traits;
    void enlist(int number, Client* link)
    {
        index = number, client = link, sub_block = AscendC::GetSubBlockIdx();
        is_dual = traits.config.enableMixDualMaster;
    }

protected:
    TCubeTiling t;
    Product p;
    Extras extras;
    Form form_a, form_b, form_c;
    Client* client = nullptr;
    uint8_t* workspace = nullptr;
    LocalTensor<uint8_t> room;
    uint32_t own_pitch_c = 0;
    Walk walk;
    enum Role { LEFT, RIGHT, BIAS, SCALES, ROLES };

    static void allow(bool is_allowed, const char* field)
    {
        require(is_allowed, "Matmul's configuration rules this call out", "%s is false", field);
    }

    void restart() { walk = {}, is_buffered = false; }

    // A tensor in L1 is used where it is. One in UB goes to the mirror later, once the shape is final.
    Operand reach(Role role, const Local& tensor, const void* start)
    {
        if constexpr (IS_COUPLED) {
            require(!HAS_FIXPIPE && tensor.memory() == Hardware::UB,
                    "Matmul takes a LocalTensor only in UB on the 310P and the 910A, and none on the 310B");
            return {uint64_t(start), 0, Source::UB};
        }
        if (tensor.memory() == Hardware::L1) return {uint32_t(uint64_t(start)), 0, Source::L1};
        require(tensor.memory() == Hardware::UB && client, "Matmul takes a LocalTensor in L1, or in UB from a vector "
                "core after REGIST_MATMUL_OBJ");
        require_session();
        in_ub[role] = {start, uint64_t(client->mirror_of(start, 0)), tensor.GetLength()};
        return {in_ub[role].mirror, 0, Source::GM};
    }

    void set_operand(bool is_left, Operand given, bool transposes)
    {
        const Form& form = is_left ? form_a : form_b;
        if (transposes && !form.may_transpose) {
            ascemu::report({.code = "suspicious-operand", .help = "set ISTRANS, the fourth argument of its MatmulType"},
                           "%s is transposed, but its type does not allow that, so the chip's result may be wrong",
                           is_left ? "A" : "B");
        }
        require(!IS_COUPLED || given.source != Source::SCALAR, "on this chip, Matmul's A and B cannot be scalars");
        require(!(transposes && is_left && traits.bits == 4 && !traits.is_mx), "an A of int4b_t cannot be transposed");
        given.is_nz = form.format == CubeFormat::NZ || given.source == Source::L1;
        given.is_k_inner = is_left != transposes;
        (is_left ? p.a : p.b) = given;
        restart();
    }

    void set_mx_scales(bool is_left, const void* start, bool transposes, bool may_transpose)
    {
        if (transposes && !may_transpose) {
            ascemu::report({.code = "suspicious-operand", .help = "set SCALE_ISTRANS in its MatmulTypeWithScale"},
                           "the scales of %s are transposed, but its type does not allow that, so the chip's result may "
                           "be wrong", is_left ? "A" : "B");
        }
        (is_left ? extras.scales_a : extras.scales_b) = {uint64_t(start), 0, is_left != transposes};
        restart();
    }

    void set_bias(Operand given)
    {
        allow(traits.config.enableSetBias, "enableSetBias");
        if (!t.isBias) {
            return ascemu::report({.code = "suspicious-operand", .help = "call EnableBias(true) before GetTiling"},
                                  "the tiling's isBias is 0, so this bias is left out");
        }
        p.bias = given.address, p.bias_source = given.source;
    }

    // Bring the shapes into the product.
    void prepare()
    {
        require_session();
        require(t.baseM > 0 && t.baseN > 0 && t.baseK > 0, "Matmul needs a tiling, from REGIST_MATMUL_OBJ or Init");
        require(t.baseM % 16 == 0 && t.baseN % 16 == 0 && max(t.baseM, max(t.baseN, t.baseK)) < 4096,
                "Matmul's baseM and baseN must be multiples of 16, and all three below 4096");
        require(t.singleCoreM >= 0 && t.singleCoreN >= 0 && t.singleCoreK > 0, "Matmul's shape must be positive",
                "it is %d x %d x %d", t.singleCoreM, t.singleCoreN, t.singleCoreK);
        require(p.a.source != Source::NONE && p.b.source != Source::NONE, "Matmul needs SetTensorA and SetTensorB");
        // By the vendor's rule, although ours needs it in fewer cases.
        bool needs_room = form_c.memory == Hardware::GM || form_c.format != CubeFormat::NZ || !p.a.is_nz || !p.b.is_nz ||
                          p.bias_source == Source::GM;
        require(HAS_FIXPIPE || !needs_room || room.GetLength(), "on this chip, Matmul needs SetLocalWorkspace",
                "give it a tensor in UB, of the size that MatmulGetTmpBufSize gives");
        p.m = t.singleCoreM, p.n = t.singleCoreN, p.k = t.singleCoreK;
        p.base_m = t.baseM, p.base_n = t.baseN, p.base_k = t.baseK, p.is_n_first = t.iterateOrder == 1;
        p.step_m = max(t.stepM, 1), p.step_n = max(t.stepN, 1), p.step_k = max(min(t.stepKa, t.stepKb), 1);
        p.a.pitch = p.a.source == Source::L1 ? pitch_of(p.a, p.m, p.k) : pitch_of(p.a, t.M, t.Ka);
        p.b.pitch = p.b.source == Source::L1 ? pitch_of(p.b, p.n, p.k) : pitch_of(p.b, t.N, t.Kb);
        if (IS_950 && form_a.memory == Hardware::UB) p.a.pitch = pitch_in_ub(p.a, p.m);
        if (IS_950 && form_b.memory == Hardware::UB) p.b.pitch = pitch_in_ub(p.b, p.n);
        if (form_a.format == CubeFormat::VECTOR && p.a.source == Source::L1) p.a.pitch = 1;
        extras.index_pitch = round_up(t.N, 16);
        if (traits.is_mx) prepare_mx_scales();
    }

    void prepare_mx_scales()
    {
        MxScales &a = extras.scales_a, &b = extras.scales_b;
        require(a.address && b.address, "this Matmul needs SetTensorScaleA and SetTensorScaleB");
        if (p.k % MX_DEPTH || p.a.source != Source::GM || p.b.source != Source::GM) {
            ascemu::refuse("Matmul with scales is emulated only for a K that 64 divides, and for A and B in GM or UB");
        }
        a.pitch = a.is_k_inner ? parts(t.Ka, MX_DEPTH) : t.M, b.pitch = b.is_k_inner ? parts(t.Kb, MX_DEPTH) : t.N;
    }

    // Of a matrix with so many rows of A or columns of B.
    uint32_t pitch_of(const Operand& operand, uint32_t count, uint32_t depth) const
    {
        if (operand.is_nz) return round_up(operand.is_k_inner ? count : depth, 16);
        uint32_t pitch = operand.is_k_inner ? depth : count;
        if (pitch > 65535 && !traits.config.intrinsicsCheck) {
            ascemu::report({.code = "suspicious-operand", .help = "set intrinsicsCheck in the MatmulConfig"},
                           "a row of %u elements is more than one load of the vendor's Matmul can step over", pitch);
        }
        return pitch;
    }

    // On the 950 an operand in UB has this core's shape, and its rows are padded to whole blocks.
    uint32_t pitch_in_ub(const Operand& operand, uint32_t count) const
    {
        return round_up(pitch_of(operand, count, p.k), operand.is_nz ? 16 : traits.line());
    }

    // A result in UB is a matrix of this core's shape.
    void aim(Target to)
    {
        require(traits.conversion == traits.column_conversion || p.scale_source != Source::NONE,
                "these types of Matmul need SetQuantScalar or SetQuantVector");
        require(to.atomic <= 3 && !(to.atomic && to.is_in_ub), "Matmul's enAtomic is 0 to 3, and needs a result in GM");
        require(!(to.is_in_ub && IS<ON_310B>), "on the 310B, Matmul's result goes to GM");
        require(!to.is_in_ub || client || IS_COUPLED,
                "only a vector core can take Matmul's result in UB, after REGIST_MATMUL_OBJ");
        p.c = uint64_t(to.start), p.atomic = to.atomic, p.is_sequential = to.is_sequential, p.is_c_in_ub = to.is_in_ub;
        if (traits.result_format == CubeFormat::NZ) p.pitch_c = to.is_in_ub ? p.m : t.M;
        else p.pitch_c = stored_columns(traits, own_pitch_c ?: to.is_in_ub ? p.n : t.N);
    }

    void submit(Request request, int answers = 0)
    {
        request.object = index, request.product = p;
        request.has_extras = traits.is_mx || extras.is_batch || extras.index || extras.user_info || extras.user_data;
        if (is_dual) return submit_together(request);
        require_session();
        if (request.task == Task::MULTIPLY || request.task == Task::STORE || request.task == Task::COMPUTE) stage_all();
        if constexpr (!HAS_FIXPIPE) local_workspace = room;
        if ASCEND_IS_NOT_AIV carry_out(request, {traits, p, extras, this}, [] {});
        else if (client) client->post(request, extras, answers);
    }

    // The cube core does the work behind its own calls, so there is nothing to wait for.
    void await()
    {
        require_session();
        if (client) client->await_promised(index);
        else if (is_dual && g_coreType == AIV) CrossCoreWaitFlag(answer_flag(index, 0));
    }

    void submit_and_wait(Request request, bool waits, bool will_wait = false)
    {
        request.answer_every = waits || will_wait ? ONLY_AT_END : 0;
        submit(request, waits || will_wait);
        if (waits && client) client->await_all(index), is_storing = false;
        else if (waits) await();
        else if (will_wait && client) client->promise(index);
    }

    // For the tiles that GetTensorC<false> has sent on their way to GM.
    void await_stores()
    {
        if (is_storing) submit_and_wait({Task::ANSWER}, true);
    }

    void check_workspace(uint64_t elements) const
    {
        if (!workspace_bytes || traits.result_bytes(elements) <= workspace_bytes) return;
        ascemu::report({.code = "suspicious-operand", .help = "the workspace must hold all of this core's results"},
                       "Matmul puts %lu bytes into its workspace, but SetWorkspace gave it %lu",
                       traits.result_bytes(elements), workspace_bytes);
    }

    // The result passes through the mirror, which this core may still be reading.
    void submit_for_ub(Request request, void* ub, Span span)
    {
        if constexpr (IS_COUPLED) return submit(request);
        uint64_t end = span.runs ? span.offset + uint64_t(span.runs - 1) * span.pitch + span.length : 0;
        uint8_t* mirror = client->mirror_of(ub, traits.result_bytes(end));
        p.c = uint64_t(mirror);
        order(HardEvent::MTE2_MTE3);
        submit_and_wait(request, true);
        copy_in(ub, mirror, span);
    }

    void copy_in(void* ub, uint8_t* from, Span span) const
    {
        uint64_t offset = traits.result_bytes(span.offset);
        uint32_t length = traits.result_bytes(span.length), pitch = traits.result_bytes(span.pitch), runs = span.runs;
        if (!span.size()) return;
        if (length == pitch || runs == 1) pitch = whole_blocks(length *= runs), runs = 1;
        require((pitch | offset) % 32 == 0, "the rows of a result in UB must be multiples of 32 bytes",
                "use CubeFormat::ND_ALIGN, or a sequential write");
        load_bytes((uint8_t*)ub + offset, from + offset, runs, length, pitch - length, (pitch - length) / 32);
    }

    // Have the cube core fill the workspace with so many tiles or loops, and answer as it goes.
    void start_buffering(uint32_t count)
    {
        client->await_all(index);
        buffered = {count, uint32_t(max(parts(count, MOST_ANSWERS), 1))};
        order(HardEvent::MTE2_MTE3);  // the workspace may still be being read
        submit({.task = Task::COMPUTE, .answer_every = buffered.answer_every}, max(parts(count, buffered.answer_every), 1));
    }
    // Gives its number.
    uint32_t await_buffered()
    {
        require(buffered.taken < buffered.count, "Matmul has no more results to give");
        if (buffered.taken % buffered.answer_every == 0) client->await(index);
        return buffered.taken++;
    }

    bool iterate(bool is_sync, bool accumulates)
    {
        if (traits.config.scheduleType == ScheduleType::OUTER_PRODUCT || is_dual) {
            ascemu::refuse("Matmul's Iterate is not emulated under OUTER_PRODUCT or enableMixDualMaster; use IterateAll");
        }
        bool is_first = !walk.is_under_way();
        if (is_first) prepare();
        require(!accumulates || (p.m <= p.base_m && p.n <= p.base_n), "enPartialSum needs a result of one tile",
                "it is %d x %d, and a tile is %d x %d", p.m, p.n, p.base_m, p.base_n);
        if (!walk.next(traits, p)) return false;
        if (is_first && !is_sync && client && !accumulates) start_ahead();
        if (is_buffered) return true;
        submit({.task = Task::MULTIPLY, .is_first = is_first, .accumulates = accumulates, .tile = walk.tile});
        return holds_tile = true;
    }

    void get_tile(Target to, bool is_sync)
    {
        allow(traits.config.enableGetTensorC, "enableGetTensorC");
        if (is_buffered) {
            require(to.is_in_ub, "after Iterate<false> with a workspace, GetTensorC takes a tensor in UB, or none");
            auto [from, size] = next_buffered_tile();
            copy_in(to.start, from, {0, 1, size, size});
        } else {
            // After Iterate<false>, each tile is due without another call.
            if (!holds_tile && !is_sync) iterate(true, false);
            require(holds_tile, "GetTensorC must follow an Iterate that gave true");
            holds_tile = false;
            aim(to);
            Request request{.task = Task::STORE, .tile = walk.tile};
            if (to.is_in_ub) submit_for_ub(request, to.start, span_of(traits, p, walk.tile));
            else if (is_sync || !client) submit_and_wait(request, true);
            else submit(request), is_storing = true;
        }
        if (to.is_in_ub && is_sync) WaitGetTensorC();
    }

    // Its place in the workspace, and its count of elements.
    std::pair<uint8_t*, uint32_t> next_buffered_tile()
    {
        require(is_buffered, "this GetTensorC must follow SetWorkspace and Iterate<false>, with C in VECIN");
        await_buffered();
        buffered.walk.next(traits, p);
        uint32_t size = span_of(traits, p, buffered.walk.tile).size();
        buffered.bytes += traits.result_bytes(size);
        return {workspace + buffered.bytes - traits.result_bytes(size), size};
    }

    void iterate_all(Target to, bool is_sync, bool will_wait, bool is_fake = false)
    {
        if (is_fake) return submit_and_wait({Task::SKIP}, is_sync, will_wait);
        prepare(), aim(to), restart();
        holds_tile = false;
        if (!to.is_in_ub) return submit_and_wait({Task::COMPUTE}, is_sync, will_wait);
        Product whole = p;
        whole.base_m = p.m, whole.base_n = p.n;
        submit_for_ub({Task::COMPUTE}, to.start, span_of(traits, whole, {}));
        WaitGetTensorC();
    }

private:
    // What the cube core is putting into the workspace.
    struct Buffered {
        uint32_t count = 0, answer_every = 1, taken = 0;
        Walk walk;
        uint64_t bytes = 0;
    } buffered;
    struct InUb {
        const void* start = nullptr;
        uint64_t mirror = 0, length = 0, staged = 0;
    } in_ub[ROLES];
    uint64_t workspace_bytes = 0;  // 0 if it is not known
    uint8_t index = 0, sub_block = 0;
    bool holds_tile = false, is_buffered = false, is_dual = false, is_storing = false;

    void require_session() const
    {
        require(!client || Client::is_open(client), "a Matmul is used after the block of its REGIST_MATMUL_OBJ has ended",
                "the cube core serves only until then, so register it in the kernel's own function");
    }

    // Copy to the mirror as much of each operand in UB as the product reads.
    void stage_all()
    {
        const Extras& x = extras;
        uint64_t results = x.loops * max(x.count_a, x.count_b) / x.summed;
        stage(LEFT, p.a.address, traits.bytes(x.a.offset(x.loops * x.count_a - 1)) + extent_of(traits, p.a, p.m, p.k));
        stage(RIGHT, p.b.address, traits.bytes(x.b.offset(x.loops * x.count_b - 1)) + extent_of(traits, p.b, p.n, p.k));
        if (p.bias_source == Source::GM) stage(BIAS, p.bias, ((results - 1) * x.bias_stride + p.n) * traits.bias_bits / 8);
        stage(SCALES, p.scales, 8 * p.n);
    }
    void stage(Role role, uint64_t address, uint64_t bytes)
    {
        constexpr const char* names[] = {"A", "B", "the bias", "the scales"};
        InUb& tensor = in_ub[role];
        if (!tensor.start || tensor.mirror != address || bytes <= tensor.staged) return;
        if (bytes > tensor.length) {
            ascemu::report({.code = "out-of-bounds", .is_error = true, .help = "check its size, SetTail and SetOrgShape"},
                           "Matmul reads %lu bytes of %s, but its tensor in UB has %lu", bytes, names[role], tensor.length);
        }
        client->stage(tensor.start, min(bytes, tensor.length));
        tensor.staged = bytes;
    }

    void set_scales(uint64_t scales, Source source)
    {
        allow(traits.config.enableQuantVector, "enableQuantVector");
        if (traits.conversion == traits.column_conversion) {
            return ascemu::report({.code = "suspicious-operand", .help = "scales need an int8_t input or result"},
                                  "these types of Matmul take no scale, so this one is left out");
        }
        p.scales = scales, p.scale_source = source;
    }

    // Tiles for UB are computed ahead of their GetTensorC, and packed one after another. Those for GM have no place yet.
    void start_ahead()
    {
        if (form_c.memory != Hardware::UB) return;
        // Only a warning, since some of the reference's own examples leave it out.
        if (!workspace) {
            return ascemu::report({.code = "suspicious-operand", .help = "call SetWorkspace first"},
                                  "Iterate<false> has no workspace in which to keep the tiles for UB");
        }
        aim({workspace, false, 0, true});
        uint64_t count = 0, elements = 0;
        for (Walk all; all.next(traits, p); ++count) elements += span_of(traits, p, all.tile).size();
        check_workspace(elements);
        start_buffering(count);
        is_buffered = true, holds_tile = false;
    }

    // Under enableMixDualMaster all cores make the same calls, and meet by flags alone.
    void submit_together(const Request& request)
    {
        if ASCEND_IS_AIV return CrossCoreSetFlag<2, PIPE_MTE3>(DUAL_MASTER_FLAG);
        CrossCoreWaitFlag(DUAL_MASTER_FLAG);
        carry_out(request, {traits, p, extras, this}, [&] { CrossCoreSetFlag<2, PIPE_FIX>(answer_flag(index, 0)); });
    }
};

}  // namespace AscendC::emu::mm
