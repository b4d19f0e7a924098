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

    uint32_t find(Words first, Words second = {}) const
    {
        uint64_t hash = hash_of(first, second);
        for (uint32_t number = chains[hash % CHAINS] - 1; number != NONE; number = keys[number].next) {
            const Key& key = keys[number];
            if (key.hash != hash || key.first != first.size() || key.second != second.size()) continue;
            const uint64_t* words = store.data() + key.start;
            if (begins(words, first) && begins(words + key.first, second)) return number;
        }
        return NONE;
    }

    // For a key that it does not have.
    uint32_t add(Words first, Words second = {})
    {
        uint64_t hash = hash_of(first, second);
        uint32_t& chain = chains[hash % CHAINS];
        keys.push_back({hash, store.size(), first.size(), second.size(), chain - 1});
        for (Words part : {first, second}) store.insert(store.end(), part.begin(), part.end());
        return (chain = size()) - 1;
    }

    Words key(uint32_t number) const { return {store.data() + keys[number].start, keys[number].first}; }

    void clear() { *this = {}; }

private:
    static constexpr size_t CHAINS = 1021;

    struct Key {
        uint64_t hash;
        size_t start, first, second;  // its place in the store, and the sizes of its parts
        uint32_t next;
    };

    static uint64_t hash_of(Words first, Words second)
    {
        constexpr uint64_t ODD = 0x9e37'79b9'7f4a'7c15;
        uint64_t hash = 0;
        for (uint64_t word : first) hash = std::rotl(hash, 7) + word * ODD;
        for (uint64_t word : second) hash = std::rotl(hash, 7) + word * ODD;
        return hash;
    }

    static bool begins(const uint64_t* words, Words part)
    {
        return part.empty() || !memcmp(words, part.data(), part.size_bytes());
    }

    uint32_t chains[CHAINS] = {};  // each has the number of its latest key, plus 1
    std::vector<Key> keys;
    std::vector<uint64_t> store;
};

}  // namespace ascemu
