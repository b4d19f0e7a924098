// The cube core's end: it carries out the requests of its vector cores, each one's in order, until all have quit.
#pragma once
#include "engine.h"
#include "messages.h"

namespace AscendC::emu::mm {

// For a product that the cube core asks of itself too.
inline void carry_out(const Request& request, const Job& job, auto answer)
{
    uint32_t done = 0, every = request.answer_every;
    if (request.task == Task::MULTIPLY) {
        if (request.is_first) engine.begin();
        engine.multiply(job, request.tile, request.accumulates);
    } else if (request.task == Task::STORE) {
        engine.store(job, request.tile);
    } else if (request.task == Task::RELEASE) {
        engine.sums.release(job.owner);
    } else if (request.task == Task::COMPUTE) {
        engine.compute(job, [&] {
            if (every && ++done % every == 0) answer();
        });
    }
    if (every && (!done || done % every)) answer();
}

// On the cube core, before any message: an earlier launch has left its own packets in the rings.
inline void clear_mailboxes(uint8_t* workspace)
{
    static bool is_clear = false;
    if (g_coreType != AIC || is_clear) return;
    Mailbox(workspace, MOST_CLIENTS - 1).probe();
    if constexpr (IS_950) {
        // It has no path from L1 to GM, so scalar code clears the words that are polled.
        for (int client = 0; client < MOST_CLIENTS; ++client) {
            Mailbox box(workspace, client);
            for (uint32_t slot = 0; slot < Mailbox::SLOTS; ++slot) st_dev(0u, &box.slot(slot)->number);
            st_dev(0u, box.taken());
        }
        issue("dsb", {DSB_DDR});
    } else {
        auto zeros = (uint32_t*)uint64_t(TOTAL_L1_SIZE - 32 * Mailbox::BLOCKS);
        issue("create_cbuf_matrix", {zeros, 1 | Mailbox::BLOCKS << 16, 0u});
        order(HardEvent::MTE2_MTE3);
        for (int client = 0; client < MOST_CLIENTS; ++client) {
            bursts(Hardware::GM, Mailbox(workspace, client).slot(0), Hardware::L1, zeros, 1, Mailbox::BLOCKS, 0, 0);
        }
    }
    signal_cores(IS_950 ? PIPE_FIX : PIPE_MTE3, 2, WORKSPACE_FLAG);
    barrier(PIPE_ALL);
    is_clear = true;
}

class Server {
public:
    Server(uint8_t* workspace, const Traits* const* objects) : objects(objects), desks{{{workspace, 0}}, {{workspace, 1}}}
    {
        clear_mailboxes(workspace);
    }

    void run()
    {
        while (quits < clients) {
            for (Desk& desk : desks) {
                if (!desk.has_quit && !desk.is_waiting && has_mail(desk)) accept(desk);
                if (desk.is_waiting && !must_wait(desk)) serve(desk);
            }
        }
        engine.drain();
        set_hf32(false, false);
    }

private:
    // What the server knows of one client.
    struct Desk {
        Mailbox box;
        uint32_t read = 0, told = 0;  // packets
        bool is_waiting = false, has_quit = false;
        Request request;
        Extras extras;
        char owners[MOST_OBJECTS];  // only their addresses count
    };
    const Traits* const* objects;
    Desk desks[2];  // a coupled core never serves
    int quits = 0, clients = MOST_CLIENTS;
    bool is_hf32 = false, rounds_away = false;

    Desk& other(const Desk& desk) { return desks[&desk == desks]; }
    Job job_of(Desk& desk) const
    {
        return {*objects[desk.request.object], desk.request.product, desk.extras, desk.owners + desk.request.object};
    }

    static bool has_mail(const Desk& desk) { return poll(&desk.box.slot(desk.read + 1)->number) == desk.read + 1; }

    template <class Content>
    static Content receive(Desk& desk)
    {
        Packet packet;
        auto words = (uint64_t*)desk.box.slot(++desk.read);
        constexpr int line = CACHE_LINE_SIZE / 8;  // the poll has fetched the first
        for (int i = line; i < Packet::WORDS; i += line) issue("dcci", {words + i, 0});
        for (int i = 0; i < Packet::WORDS; ++i) ((uint64_t*)&packet)[i] = ascemu::load(words + i);
        Content content;
        __builtin_memcpy(&content, packet.content, sizeof content);
        return content;
    }
    template <class Content>
    static Content receive_next(Desk& desk)
    {
        while (!has_mail(desk)) {}
        return receive<Content>(desk);
    }

    void accept(Desk& desk)
    {
        const Request& request = desk.request = receive<Request>(desk);
        desk.extras = request.has_extras ? receive_next<Extras>(desk) : Extras{};
        clients = request.clients;
        engine.clients_floor = max(engine.clients_floor, 32u * request.l1_blocks);
        if (request.task == Task::COPY) copy(receive_next<Copy>(desk));
        else if (request.task == Task::SETTLE) order(HardEvent::MTE2_S);
        else if (request.task == Task::QUIT) quit(desk);
        else desk.is_waiting = true;
        if (request.task == Task::SETTLE || desk.read - desk.told >= Mailbox::SLOTS / 2) {
            st_dev(desk.told = desk.read, desk.box.taken());
        }
    }

    void quit(Desk& desk)
    {
        for (char& owner : desk.owners) engine.sums.release(&owner);
        desk.has_quit = true, ++quits;
    }

    // The vector core's queue cannot signal here, so each copy waits for all earlier reads of L1.
    static void copy(const Copy& copy)
    {
        order(HardEvent::MTE1_MTE2), order(HardEvent::FIX_MTE2), barrier(PIPE_MTE2);
        auto to = (uint8_t*)copy.to, from = (uint8_t*)copy.from;
        const DataCopyParams& p = copy.blocks;
        if (copy.element_bytes) nd2nz_to_l1(to, from, copy.element_bytes, copy.matrices);
        else bursts(Hardware::L1, to, Hardware::GM, from, p.blockCount, p.blockLen, p.srcStride, p.dstStride);
        order(HardEvent::MTE2_MTE1);
    }

    bool is_joint(const Desk& desk) const
    {
        Task task = desk.request.task;
        return clients > 1 && objects[desk.request.object]->is_joint && (task == Task::COMPUTE || task == Task::SKIP);
    }

    // For the other client: to ask for the same joint product, or to take its tile out of L0C.
    bool must_wait(Desk& desk)
    {
        Desk& peer = other(desk);
        if (is_joint(desk)) {
            bool has_come = peer.is_waiting && is_joint(peer);
            require(has_come || !(peer.has_quit || peer.is_waiting),
                    "if A and B are both shared, both vector cores must call IterateAll");
            return !has_come;
        }
        const Request& request = desk.request;
        if (request.task != Task::COMPUTE && (request.task != Task::MULTIPLY || request.accumulates)) return false;
        Job job = job_of(desk);
        auto obstacle = (const char*)engine.sums.obstacle(job.owner, Engine::is_large(job));
        return !peer.is_waiting && peer.owners <= obstacle && obstacle < peer.owners + MOST_OBJECTS;
    }

    void serve(Desk& asker)
    {
        bool is_for_both = is_joint(asker);
        Desk& desk = is_for_both ? desks[desks[0].request.task == Task::SKIP] : asker;
        Job job = job_of(desk);
        if (desk.request.task != Task::STORE) set_hf32(job.p.is_hf32, job.p.hf32_rounds_away);
        // The data that a callback is pointed at may be new.
        if (!job.traits.config.enableReuse && job.extras.user_data) issue("dcci", {(uint8_t*)job.extras.user_data, 0});
        carry_out(desk.request, job, [&] { answer(desk); });
        desk.is_waiting = false;
        if (!is_for_both) return;
        if (other(desk).request.answer_every) answer(other(desk));
        other(desk).is_waiting = false;
    }

    void answer(const Desk& desk) const
    {
        ascemu::ForOne mark;
        CrossCoreSetFlag<2, PIPE_FIX>(answer_flag(desk.request.object, &desk - desks));
    }

    void set_hf32(bool is_on, bool is_away)
    {
        if (is_on != is_hf32) SetHF32Mode(is_hf32 = is_on);
        if (is_away != rounds_away) SetHF32TransMode(rounds_away = is_away);
    }
};

}  // namespace AscendC::emu::mm
