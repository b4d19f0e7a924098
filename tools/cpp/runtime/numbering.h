// Numbers the distinct places and calls of a core. Each intrinsic looks one up, so a key is not copied or allocated.
#pragma once
#include <stdint.h>
#include <string.h>

#include <bit>
#include <span>
#include <vector>

namespace ascemu {

using Words = std::span<const uint64_t>;

// A key comes in two parts, of which the second is mostly a call stack. The first key gets the number 0.
class Numbering {
public:
    static constexpr uint32_t NONE = UINT32_MAX;

    uint32_t size() const { return keys.size(); }
    size_t bytes() const { return 8 * store.size(); }

    uint32_t find(Words first, Words second = {})
    {
        if (latest == NONE) return NONE;
        // In a loop, what followed the latest key last time follows it again.
        uint32_t& guess = keys[latest].follower;
        if (is(guess, first, second)) return latest = guess;
        for (uint32_t number = chain_of(first, second) - 1; number != NONE; number = keys[number].next) {
            if (is(number, first, second)) return latest = guess = number;
        }
        return NONE;
    }

    // For a key that it does not have.
    uint32_t add(Words first, Words second = {})
    {
        uint32_t& chain = chain_of(first, second);
        keys.push_back({store.size(), first.size(), second.size(), chain - 1, 0});
        for (Words part : {first, second}) store.insert(store.end(), part.begin(), part.end());
        return latest = (chain = size()) - 1;
    }

    Words key(uint32_t number) const { return {store.data() + keys[number].start, keys[number].first}; }

    void clear() { *this = {}; }

private:
    static constexpr size_t CHAINS = 1021;

    struct Key {
        size_t start, first, second;  // its place in the store, and the sizes of its parts
        uint32_t next, follower;      // in its chain, and in time
    };

    uint32_t& chain_of(Words first, Words second)
    {
        constexpr uint64_t ODD = 0x9e37'79b9'7f4a'7c15;
        uint64_t hash = 0;
        for (uint64_t word : first) hash = std::rotl(hash, 7) + word * ODD;
        for (uint64_t word : second) hash = std::rotl(hash, 7) + word * ODD;
        return chains[hash % CHAINS];
    }

    __attribute__((always_inline)) bool is(uint32_t number, Words first, Words second) const
    {
        const Key& key = keys[number];
        if (key.first != first.size() || key.second != second.size()) return false;
        const uint64_t* words = store.data() + key.start;
        if (!first.empty() && memcmp(words, first.data(), first.size_bytes())) return false;
        return second.empty() || !memcmp(words + key.first, second.data(), second.size_bytes());
    }

    uint32_t latest = NONE;
    uint32_t chains[CHAINS] = {};  // each has the number of its latest key, plus 1
    std::vector<Key> keys;
    std::vector<uint64_t> store;
};

}  // namespace ascemu
