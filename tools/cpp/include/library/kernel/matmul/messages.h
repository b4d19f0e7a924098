// How a vector core asks its cube core for work.
//
// Each vector core has a *mailbox* in the system workspace. It copies numbered packets into the mailbox's ring, and the
// cube core polls for them. The answer is a cross-core flag. The rest of the mailbox is the *mirror*, in which what
// passes between UB and the cube has the address that it has in UB.
#pragma once
#include <utility>

#include "product.h"

namespace AscendC::emu::mm {

constexpr int MOST_OBJECTS = 4, MOST_CLIENTS = ascemu::chip::vector_cores_per_group;
// Cross-core flags. The lowest are the answers, with one for each object and vector core.
constexpr int WORKSPACE_FLAG = 15, DUAL_MASTER_FLAG = 9;
// A flag's counter holds 15.
constexpr int MOST_ANSWERS = 14;

constexpr int answer_flag(int object, int client) { return object * MOST_CLIENTS + client; }

enum class Task : uint8_t { MULTIPLY, STORE, COMPUTE, SKIP, ANSWER, RELEASE, COPY, SETTLE, QUIT };

struct Request {
    Task task;
    uint8_t object = 0, clients = 0;
    bool has_extras = false, is_first = false, accumulates = false;
    uint16_t l1_blocks = 0;     // that the client's buffers take
    uint32_t answer_every = 0;  // so many tiles or loops, and at the end; 0 for no answer
    Tile tile;
    Product product;
};
constexpr uint32_t ONLY_AT_END = ~0u;

// An instruction that copies from GM to L1, in the packet after a request to COPY.
struct Copy {
    uint64_t to, from;
    uint32_t element_bytes;  // for ND to NZ; 0 for a copy of blocks
    DataCopyParams blocks;
    Nd2NzParams matrices;
};

struct Packet {
    static constexpr int WORDS = 16;
    uint32_t number;
    uint8_t content[8 * WORDS - sizeof number];
};

// Through the scalar cache, so that the rest of the line comes with it.
inline uint32_t poll(uint32_t* word)
{
    issue("dcci", {word, 0});
    ascemu::Poll mark;
    return ascemu::load(word);
}

class Mailbox {
public:
    static constexpr uint32_t SLOTS = 16;
    // Of the ring and the word after it.
    static constexpr uint32_t BLOCKS = SLOTS * sizeof(Packet) / 32 + 1;

    Mailbox(uint8_t* workspace, int client)
        : size(RESERVED_WORKSPACE / (get_block_num() * MOST_CLIENTS) / 512 * 512),
          start(workspace + (get_block_idx() * MOST_CLIENTS + client) * size)
    {
        require(workspace, "REGIST_MATMUL_OBJ needs the system workspace",
                "mark a parameter __kfc_workspace__ or build with -D HAVE_WORKSPACE; on cube cores alone, define "
                "ASCENDC_CUBE_ONLY");
        mirror(0, 0);
    }

    Packet* slot(uint32_t number) const { return (Packet*)start + number % SLOTS; }
    // The number of a packet that the cube core has read. It lags by less than half the ring.
    uint32_t* taken() const { return (uint32_t*)((Packet*)start + SLOTS); }
    uint8_t* mirror(uint32_t address, uint32_t bytes) const
    {
        require(MIRROR + address + bytes <= size, "Matmul needs more of the system workspace than each block has",
                "launch no more blocks than there are cube cores");
        return start + MIRROR + address;
    }
    // A ring outside its allocation loses every packet, and both ends would wait for ever.
    void probe() const
    {
        uint32_t *word = (uint32_t*)(start + MIRROR) - 1, pattern = 0x600df00d;
        st_dev(pattern, word);
        require(ReadGmByPassDCache(word) == pattern, "the system workspace is too small for Matmul's messages",
                "allocate GetLibApiWorkSpaceSize() bytes, which is %d, ahead of the kernel's own", RESERVED_WORKSPACE);
    }

private:
    static constexpr uint32_t MIRROR = 4096;
    uint64_t size;
    uint8_t* start;
};

// The vector core's end.
class Client : L1Relay {
public:
    explicit Client(uint8_t* workspace) : box(workspace, GetSubBlockIdx())
    {
        CrossCoreWaitFlag(WORKSPACE_FLAG);
        l1_relay = this;
    }
    ~Client()
    {
        post({Task::QUIT});
        for (int object = 0; object < MOST_OBJECTS; ++object) await_all(object);
        outbox_read.wait();
        l1_relay = nullptr, matmul_flag_ids = 0;
    }

    static bool is_open(const Client* client) { return l1_relay == client; }

    void post(Request request, const Extras& extras = {}, int answers = 0)
    {
        request.clients = GetTaskRatio();
        request.l1_blocks = taken_of(Hardware::L1) / 32;
        send(request);
        if (request.has_extras) send(extras);
        owed[request.object] += answers;
        if (answers) answered_by[request.object] = sent;
    }

    void await(int object)
    {
        require(owed[object], "this wait needs an asynchronous call of Matmul that asked for it");
        CrossCoreWaitFlag(answer_flag(object, GetSubBlockIdx()));
        if (!--owed[object]) settled = max(settled, answered_by[object]);
    }
    void await_all(int object)
    {
        while (owed[object]) await(object);
        kept[object] += std::exchange(promised[object], 0);
    }
    // For the answers that the kernel waits for itself. A synchronous call may have taken some on its way.
    void promise(int object) { ++promised[object]; }
    void await_promised(int object)
    {
        if (kept[object]) return void(--kept[object]);
        await(object);
        if (promised[object]) --promised[object];
    }

    uint8_t* mirror_of(const void* ub, uint32_t bytes) const { return box.mirror(uint32_t(uint64_t(ub)), bytes); }

    // Copy an operand from UB to the mirror.
    uint8_t* stage(const void* ub, uint32_t bytes)
    {
        uint8_t* to = way_out(ub, bytes);
        store_bytes(to, (uint8_t*)ub, 1, bytes, 0, 0);
        return to;
    }

private:
    Mailbox box;
    uint32_t sent = 0, taken = 0;
    uint32_t settled = 0;  // the requests up to this one read the mirror no more
    uint32_t owed[MOST_OBJECTS] = {}, answered_by[MOST_OBJECTS] = {};
    uint32_t promised[MOST_OBJECTS] = {}, kept[MOST_OBJECTS] = {};
    Latch outbox_read{HardEvent::MTE3_S};

    void await_taken(uint32_t number)
    {
        while (taken < number) taken = poll(box.taken());
    }
    void settle()
    {
        if (settled == sent) return;
        post({Task::SETTLE});
        await_taken(settled = sent);
    }

    // By way of the end of UB, and behind all that this core has stored so far, which may be an operand.
    template <class Content>
    void send(Content content)
    {
        static_assert(sizeof content <= sizeof Packet::content);
        __builtin_clear_padding(&content);
        Packet packet{++sent};
        __builtin_memcpy(packet.content, &content, sizeof content);
        if (sent > Mailbox::SLOTS) await_taken(sent - Mailbox::SLOTS);
        auto outbox = (uint64_t*)(ascemu::UB_WINDOW + ascemu::chip::ub_bytes - sizeof packet);
        if (taken_of(Hardware::UB) > ascemu::chip::ub_bytes - sizeof packet) {
            ascemu::report({.code = "suspicious-operand", .help = "leave the end of UB out of InitBuffer"},
                           "Matmul's messages overwrite the last %d bytes of UB, which a buffer has", int(sizeof packet));
        }
        outbox_read.wait();
        for (int i = 0; i < Packet::WORDS; ++i) ascemu::store(outbox + i, ((uint64_t*)&packet)[i]);
        order(HardEvent::S_MTE3);
        barrier(PIPE_MTE3);
        issue("copy_ubuf_to_gm", {(Packet*)box.slot(sent), outbox, 0, 1, sizeof packet / 32, 0, 0});
        outbox_read.set();
    }

    void relay(const Copy& copy)
    {
        post({Task::COPY});
        send(copy);
    }
    void copy(uint32_t to, const void* from, bool is_in_ub, const DataCopyParams& p) override
    {
        if (!p.blockCount || !p.blockLen) return;
        if (is_in_ub) from = stage(from, 32 * (p.blockCount * (p.blockLen + p.srcStride) - p.srcStride));
        relay({to, uint64_t(from), 0, p});
    }
    void copy(uint32_t to, const void* from, bool is_in_ub, uint32_t size, const Nd2NzParams& p) override
    {
        if (!p.ndNum || !p.nValue || !p.dValue) return;
        uint32_t extent = (p.ndNum - 1) * p.srcNdMatrixStride + (p.nValue - 1) * p.srcDValue + p.dValue;
        if (is_in_ub) from = stage(from, size * extent);
        relay({to, uint64_t(from), size, {}, p});
    }
    uint8_t* way_out(const void* ub, uint32_t bytes) override
    {
        settle();
        order(HardEvent::V_MTE3);
        barrier(PIPE_MTE3);
        return mirror_of(ub, bytes);
    }
};

}  // namespace AscendC::emu::mm
