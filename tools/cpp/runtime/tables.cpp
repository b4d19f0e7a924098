// Constant tables. The vendor's compiler puts a `constexpr __gm__` array into GM, where a copy can read it. Here it lies in
// the core's own process, so the emulator gets it when a copy first names it.
#include <vector>

#include "internal.h"

// The linker puts constants between these.
extern "C" char etext[], data_start[];

namespace ascemu {

bool is_constant(uint64_t address) { return uint64_t(etext) <= address && address < uint64_t(data_start); }

uint64_t table_in_gm(uint64_t address)
{
    struct Table {
        uint64_t start, size, in_gm;
    };
    static auto& known = *new std::vector<Table>;
    for (const Table& table : known) {
        if (address - table.start < table.size) return table.in_gm + (address - table.start);
    }
    if (is_on_trial()) return address;
    send(FIND_TABLE, {address});
    uint64_t start = receive_word(), size = receive_word();
    if (!size) return address;
    send(PLACE_TABLE, {start}, {reinterpret_cast<const char*>(start), size});
    known.push_back({start, size, receive_word()});
    return table_in_gm(address);
}

}  // namespace ascemu
