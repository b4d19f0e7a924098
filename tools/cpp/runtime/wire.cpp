// The socket to the emulator. Records are sent in batches, and at once only when an answer is needed.
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>

#include "internal.h"

namespace ascemu {

int channel = -1;
volatile uint64_t records = 0;

static char buffer[1 << 15];
static size_t used = 0;
static std::string_view briefing;

// Without the emulator there is nothing left to do, and no one to tell.
static void transmit(const char* bytes, size_t size)
{
    while (size) {
        ssize_t sent = ::send(channel, bytes, size, MSG_NOSIGNAL);
        if (sent < 0 && errno == EINTR) continue;
        if (sent <= 0) _exit(1);
        bytes += sent, size -= sent;
    }
}

void flush()
{
    transmit(buffer, used);
    used = 0;
}

void put(const void* bytes, size_t size)
{
    if (used + size > sizeof buffer) flush();
    if (size > sizeof buffer) return transmit(static_cast<const char*>(bytes), size);
    __real_memcpy(buffer + used, bytes, size);
    used += size;
}

void send(Record op, std::initializer_list<uint64_t> words, std::string_view bytes, const Stack& stack)
{
    send_batch();
    describe(op, words, bytes, IS_GUEST ? by_module(stack) : stack);
}

void describe(Record op, std::initializer_list<uint64_t> words, std::string_view bytes, const Stack& stack)
{
    records = records + 1;
    uint64_t head[] = {op, 8 * (1 + stack.depth + words.size()) + bytes.size(), stack.depth | words.size() << 32};
    put(head, sizeof head);
    put(stack.frames, 8 * stack.depth);
    put(words.begin(), 8 * words.size());
    put(bytes.data(), bytes.size());
}

static void await(void* bytes, size_t size)
{
    flush();
    for (char* at = static_cast<char*>(bytes); size;) {
        ssize_t got = recv(channel, at, size, 0);
        if (got < 0 && errno == EINTR) continue;
        if (got < 0 && errno == EFAULT) raise(SIGSEGV);  // the caller's buffer is too small
        if (got <= 0) _exit(1);
        at += got, size -= got;
    }
}

void receive(void* bytes, size_t size)
{
    send_batch();
    await(bytes, size);
}

void receive_briefing(size_t size)
{
    char* bytes = new char[size];
    receive(bytes, size);
    briefing = {bytes, size};
}

// It overtakes the calls that are not sent yet, or a core that asks would end its batches elsewhere than the others.
void consult(Record record, std::initializer_list<uint64_t> words, std::string_view bytes, const Stack& stack,
             void* answer, size_t size)
{
    uint64_t counts = stack.depth | words.size() << 32;
    std::string_view parts[] = {bytes_of({&counts, 1}), bytes_of(stack.words()), bytes_of(words), bytes};
    for (std::string_view rest = briefing; !rest.empty();) {
        struct {
            uint64_t record, question_size, answer_size;
        } head;
        __real_memcpy(&head, rest.data(), sizeof head);
        std::string_view question = rest.substr(sizeof head, head.question_size);
        const char* known = question.end();
        rest.remove_prefix(sizeof head + head.question_size + head.answer_size);
        auto comes_next = [&](std::string_view part) {
            return question.starts_with(part) && (question.remove_prefix(part.size()), true);
        };
        if (head.record == record && std::ranges::all_of(parts, comes_next) && question.empty()) {
            return void(__real_memcpy(answer, known, size));
        }
    }
    describe(record, words, bytes, stack);
    await(answer, size);
}

uint64_t receive_word()
{
    uint64_t word;
    receive(&word, sizeof word);
    return word;
}

}  // namespace ascemu
