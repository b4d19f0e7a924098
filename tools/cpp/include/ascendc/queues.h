// TQue, TQueBind and TBuf. A queue is scalar bookkeeping around two flags: one forward, one backward.
#pragma once
#include "events.h"
#include "tensor.h"

namespace AscendC {

enum class TBufState : uint8_t { FREE, OCCUPIED, ENQUE, DEQUE };

// One buffer, at which a TBufHandle points.
struct TBufType {
    uint32_t address = 0, dataLen = 0;
    TBufState state = TBufState::FREE;
    HardEvent freeBufEvt = HardEvent::MAX;
    TEventID enQueEvtID = INVALID_TEVENTID, freeBufEvtID = INVALID_TEVENTID;
    TTagType usertag = -1;
    ascemu::Origin origin;  // that of the latest tensor in it
};

// But for nd2nz and scmBlockGroup, these are hints for the vendor's compiler, which change nothing that a kernel can see.
struct TQueConfig {
    bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
    uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false, enableLoopQueue = false;
};

constexpr TQueConfig GetTQueConfig(bool nd2nz, bool nz2nd, bool scmBlockGroup, uint32_t bufferLen,
                                   uint32_t bufferNumber, uint32_t consumerSize, const TPosition[], bool staticIds,
                                   bool loops = false)
{
    return {nd2nz, nz2nd, scmBlockGroup, bufferLen, bufferNumber, consumerSize, {}, staticIds, loops};
}

namespace emu {

ASCEMU_UNWATCHED inline TBufType& buffer_of(TBufHandle handle)
{
    require(handle, "this call takes a tensor that a queue or a TBuf gave");
    return *reinterpret_cast<TBufType*>(handle);
}

inline TTagType& tag_of(TBufHandle handle) { return buffer_of(handle).usertag; }

// Take the backward flag that FreeTensor left set.
ASCEMU_UNWATCHED inline void reclaim(TBufType& buffer)
{
    if (buffer.freeBufEvtID == INVALID_TEVENTID || buffer.state != TBufState::FREE) return;
    wait(buffer.freeBufEvt, buffer.freeBufEvtID);
    events.release(buffer.freeBufEvt, buffer.freeBufEvtID);
    buffer.freeBufEvtID = INVALID_TEVENTID;
}

// The pipe that fills a buffer on its way between two positions, and the pipe that then reads it.
constexpr HardEvent forward_event(TPosition src, TPosition dst, bool is_nd2nz = false)
{
    Hardware from = GetPhyType(src), to = GetPhyType(dst);
    if (!HAS_FIXPIPE && is_nd2nz && from == Hardware::GM && to == Hardware::L1) from = Hardware::UB;  // it goes by there
    switch (from) {
        case Hardware::GM:
            return to == Hardware::UB   ? HardEvent::MTE2_V
                   : to == Hardware::L1 ? HardEvent::MTE2_MTE1
                                        : HardEvent::MTE2_M;
        case Hardware::UB:
            return to == Hardware::GM    ? HardEvent::V_MTE3
                   : to == Hardware::L1  ? HardEvent::MTE3_MTE1
                   : to == Hardware::L0C ? HardEvent::V_V
                                         : HardEvent::MTE2_MTE3;
        case Hardware::L1:
            return to == Hardware::FIXBUF               ? HardEvent::MTE1_FIX
                   : to == Hardware::UB && IS_COUPLED   ? HardEvent::MTE1_V
                                                        : HardEvent::MTE1_M;
        default: return HAS_FIXPIPE ? HardEvent::M_FIX : HardEvent::M_V;
    }
}

// The two ends of the queue at a position.
constexpr TPosition upstream(TPosition position)
{
    using enum TPosition;
    if (position == A2 || position == B2 || position == C2PIPE2GM) return A1;
    if (position == C2) return C1;
    return position == VECIN || position == C1 || GetPhyType(position) == Hardware::L1 ? GM : position;
}

constexpr TPosition downstream(TPosition position)
{
    using enum TPosition;
    if (position == CO1) return CO2;
    return position == VECOUT || position == CO2 ? GM : position;
}

// What has buffers of its own.
class Holder {
public:
    Holder(TPosition position) : position(position) {}
    Hardware memory() const { return GetPhyType(position); }
    void InitStartBufHandle(TBufHandle first, uint8_t number, uint32_t)
    {
        buffers = &buffer_of(first);
        count = number;
        cursor = 0;
    }
    ASCEMU_UNWATCHED TBuffAddr GetBufferAddr(TBufHandle handle) const
    {
        const TBufType& buffer = buffer_of(handle);
        return {buffer.dataLen, buffer.address, handle, uint8_t(position), buffer.origin};
    }
    TBufState GetState(const Local& tensor) const { return buffer_of(tensor.GetBufferHandle()).state; }

protected:
    TPosition position;
    TBufType* buffers = nullptr;
    int count = 0, cursor = 0;

    ASCEMU_UNWATCHED TBufHandle handle(int index) const
    {
        require(count, "a queue or TBuf needs InitBuffer before its use");
        return reinterpret_cast<TBufHandle>(buffers + index);
    }
};

// With a depth of 0 a queue keeps no list, and each buffer keeps its two event ids for good.
class Queue : public Holder {
public:
    Queue(TPosition src, TPosition dst, int depth, bool is_nd2nz)
        : Holder(dst == TPosition::GM || dst == TPosition::CO2 && (HAS_FIXPIPE || src == TPosition::CO1) ? src : dst),
          forward(forward_event(src, dst, is_nd2nz)),
          depth(depth)
    {
    }
    void InitStartBufHandle(TBufHandle first, uint8_t number, uint32_t bytes)
    {
        Holder::InitStartBufHandle(first, number, bytes);
        head = waiting = 0;
    }
    void InitBufHandle(const void*, uint32_t, TBufHandle handle, uint32_t address, uint32_t bytes)
    {
        TBufType& buffer = buffer_of(handle) = {address, whole_blocks(bytes), TBufState::FREE, reversed(forward)};
        ascemu::Route route{uint8_t(source(forward)), uint8_t(target(forward))};
        buffer.origin.buffer = ascemu::enroll(int(memory()), address, buffer.dataLen, route);
        if (depth) return;
        buffer.enQueEvtID = events.take(forward);
        set(buffer.freeBufEvt, buffer.freeBufEvtID = events.take(buffer.freeBufEvt));
    }

    bool VacantInQue() const { return waiting < depth; }
    bool HasTensorInQue() const { return waiting; }
    int32_t GetTensorCountInQue() const { return waiting; }
    ASCEMU_UNWATCHED bool HasIdleBuffer() const
    {
        for (int i = 0; i < count; ++i) {
            if (buffers[i].state == TBufState::FREE) return true;
        }
        return false;
    }
    void FreeAllEvent()
    {
        for (int i = 0; i < count; ++i) reclaim(buffers[i]);
    }
    void FreeBuffer(TBufHandle handle) { release(handle, buffer_of(handle).origin); }

protected:
    HardEvent forward;

    ASCEMU_UNWATCHED TBufHandle allocate()
    {
        handle(0);
        require(HasIdleBuffer(), "AllocTensor needs a free buffer",
                "the queue has %d and none is free, so the chip would spin for ever; is a FreeTensor missing?",
                count);
        ascemu::ascemu_queue_call();
        while (buffers[cursor].state != TBufState::FREE) cursor = (cursor + 1) % count;
        int index = cursor;
        cursor = (cursor + 1) % count;
        TBufType& buffer = buffers[index];
        buffer.origin = ascemu::begin_lease(buffer.origin.buffer);
        if (depth) reclaim(buffer);
        else wait(buffer.freeBufEvt, buffer.freeBufEvtID);
        buffer.state = TBufState::OCCUPIED;
        return handle(index);
    }
    // `origin` is the tensor's, which is older than the buffer's if that has been handed out again.
    ASCEMU_UNWATCHED void release(TBufHandle handle, ascemu::Origin origin)
    {
        TBufType& buffer = buffer_of(handle);
        if (!owns(buffer)) ascemu::report_wrong_queue(origin, "FreeTensor");
        ascemu::end_lease(origin);
        if (buffer.state == TBufState::FREE) return;  // a second flag would only bring more findings
        ascemu::ascemu_queue_call();
        buffer.freeBufEvt = reversed(forward);
        if (depth) buffer.freeBufEvtID = events.take(buffer.freeBufEvt);
        set(buffer.freeBufEvt, buffer.freeBufEvtID);
        buffer.state = TBufState::FREE;
    }
    ASCEMU_UNWATCHED bool push(TBufHandle handle, ascemu::Origin origin, HardEvent event)
    {
        TBufType& buffer = buffer_of(handle);
        if (!owns(buffer)) ascemu::report_wrong_queue(origin, "EnQue");
        ascemu::use_tensor(origin);
        ascemu::set_stage(buffer.origin, ascemu::QUEUED);
        ascemu::ascemu_queue_call();
        if (depth) {
            require(VacantInQue(), "EnQue needs room in the queue", "its depth is %d; is a DeQue missing?", depth);
            buffer.enQueEvtID = events.take(event);
            list[(head + waiting++) % LONGEST] = handle;
        }
        set(event, buffer.enQueEvtID);
        buffer.state = TBufState::ENQUE;
        return true;
    }
    ASCEMU_UNWATCHED TBufHandle pop(HardEvent event)
    {
        require(waiting, "DeQue needs a tensor in the queue", "it is empty; is an EnQue missing?");
        TBufHandle handle = list[head];
        head = (head + 1) % LONGEST, --waiting;
        receive(handle, event);
        events.release(event, buffer_of(handle).enQueEvtID);
        return handle;
    }
    ASCEMU_UNWATCHED void receive(TBufHandle handle, HardEvent event)
    {
        ascemu::ascemu_queue_call();
        TBufType& buffer = buffer_of(handle);
        wait(event, buffer.enQueEvtID);
        buffer.state = TBufState::DEQUE;
        ascemu::set_stage(buffer.origin, ascemu::DEQUEUED);
    }

private:
    // Each entry holds an event id, of which there are 8 for each of at most three pairs of pipes.
    static constexpr int LONGEST = 24;
    TBufHandle list[LONGEST];
    int depth, head = 0, waiting = 0;

    ASCEMU_UNWATCHED bool owns(const TBufType& buffer) const { return buffers <= &buffer && &buffer < buffers + count; }
};

}  // namespace emu

template <TPosition SRC, TPosition DST, int32_t DEPTH, auto CONFIG = 0>
class TQueBind : public emu::Queue {
public:
    TQueBind() : Queue(SRC, DST, DEPTH, is_nd2nz()) {}

    static constexpr bool is_nd2nz()
    {
        if constexpr (std::is_pointer_v<decltype(CONFIG)>) return CONFIG->nd2nz;
        else return CONFIG & 1;
    }

    // Whether the vector cores of a block each get their own buffers in their cube core's L1.
    static constexpr bool is_for_each_vector_core()
    {
        if constexpr (std::is_pointer_v<decltype(CONFIG)>) return DST == TPosition::TSCM && !CONFIG->scmBlockGroup;
        else return DST == TPosition::TSCM && !(CONFIG & 4);
    }

    template <class T>
    LocalTensor<T> AllocTensor()
    {
        static_assert(DEPTH != 0, "a queue of depth 0 works in place: call AllocTensor(tensor)");
        return LocalTensor<T>(GetBufferAddr(allocate()));
    }
    template <class T>
    void AllocTensor(LocalTensor<T>& tensor)
    {
        static_assert(DEPTH == 0, "only a queue of depth 0 works in place: call AllocTensor<T>()");
        tensor.SetAddr(GetBufferAddr(allocate()));
    }
    template <class T>
    void FreeTensor(const LocalTensor<T>& tensor)
    {
        release(tensor.address_.bufferHandle, tensor.address_.origin);
    }

    bool EnQue(TBufHandle handle) { return push(handle, emu::buffer_of(handle).origin, forward); }
    template <class T>
    bool EnQue(const LocalTensor<T>& tensor)
    {
        return push(tensor.address_.bufferHandle, tensor.address_.origin, forward);
    }
    template <TPosition FROM, TPosition TO, class T>
    bool EnQue(const LocalTensor<T>& tensor)
    {
        return push(tensor.address_.bufferHandle, tensor.address_.origin, emu::forward_event(FROM, TO));
    }

    TBufHandle DeQue() { return pop(forward); }
    template <class T>
    LocalTensor<T> DeQue()
    {
        static_assert(DEPTH != 0, "a queue of depth 0 works in place: call DeQue(tensor)");
        return LocalTensor<T>(GetBufferAddr(pop(forward)));
    }
    template <TPosition FROM, TPosition TO, class T>
    LocalTensor<T> DeQue()
    {
        static_assert(DEPTH != 0, "a queue of depth 0 works in place: call DeQue(tensor)");
        return LocalTensor<T>(GetBufferAddr(pop(emu::forward_event(FROM, TO))));
    }
    template <class T>
    void DeQue(LocalTensor<T>& tensor)
    {
        static_assert(DEPTH == 0, "only a queue of depth 0 works in place: call DeQue<T>()");
        receive(tensor.GetBufferHandle(), forward);
    }
};

template <TPosition POSITION, int32_t DEPTH, auto CONFIG = 0>
class TQue : public TQueBind<emu::upstream(POSITION), emu::downstream(POSITION), DEPTH, CONFIG> {};

template <TPosition POSITION, int32_t DEPTH = 1, auto CONFIG = 0>
using TSCM = TQueBind<POSITION, TPosition::TSCM, DEPTH, CONFIG>;

template <TPosition POSITION = TPosition::LCM>
class TBuf : public emu::Holder {
public:
    TBuf() : Holder(POSITION) {}
    void InitBufHandle(const void*, uint32_t, TBufHandle handle, uint32_t address, uint32_t bytes)
    {
        TBufType& buffer = emu::buffer_of(handle) = {address, emu::whole_blocks(bytes)};
        buffer.origin.buffer = ascemu::enroll(int(memory()), address, buffer.dataLen);
    }

    template <class T>
    LocalTensor<T> Get() const
    {
        return LocalTensor<T>(GetBufferAddr(handle(0)));
    }
    template <class T>
    LocalTensor<T> Get(uint32_t count) const
    {
        return GetWithOffset<T>(count, 0);
    }
    template <class T>
    LocalTensor<T> GetWithOffset(uint32_t count, uint32_t offset) const
    {
        LocalTensor<T> tensor = Get<uint8_t>()[offset].template ReinterpretCast<T>();
        tensor.SetSize(count);
        return tensor;
    }

    // It can stand in for a queue, and then orders nothing.
    template <class T>
    LocalTensor<T> AllocTensor() const
    {
        return Get<T>();
    }
    template <class T>
    LocalTensor<T> DeQue() const
    {
        return Get<T>();
    }
    template <class T>
    void EnQue(const LocalTensor<T>&) const
    {
    }
    template <class T>
    void FreeTensor(const LocalTensor<T>&) const
    {
    }
};

}  // namespace AscendC
