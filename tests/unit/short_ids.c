/* Each decoder of location ids gives back the numbers that were written, whatever follows them. */
#include "input/proto/short_ids.h"

#include "check.h"
#include "input/stream/stream.h"

static void check_window(short_id_decoder *decode, uint64_t *seed)
{
    uint8_t bytes[SHORT_IDS_WINDOW + STREAM_PADDING];
    uint32_t ids[sizeof bytes], count = 0, whole_size = 0;
    const size_t size = 1 + random_below(seed, SHORT_IDS_WINDOW),
                 longest = 1 + random_below(seed, 5);
    const uint32_t before = (uint32_t)random_below(seed, 1 << 16);
    uint32_t expected_highest = before, highest = before;
    bool any_is_long = false;
    for (size_t at = 0; at + longest <= sizeof bytes;) {
        const size_t length = 1 + random_below(seed, longest);
        any_is_long |= length > 4 && at + 4 <= size;
        uint64_t id = 0;
        for (size_t i = 0; i < length; i++) {
            const uint64_t seven = random_below(seed, 128);
            id |= seven << 7 * i;
            bytes[at++] = (uint8_t)(i + 1 < length ? seven | 128 : seven);
        }
        if (at <= size) {
            ids[count++] = (uint32_t)id;
            whole_size = (uint32_t)at;
            expected_highest = MAX(expected_highest, (uint32_t)id - 1);
        }
    }
    uint32_t indices[SHORT_IDS_WINDOW];
    const struct decoded_ids found = decode(bytes, size, indices, &highest);
    if (any_is_long) {
        CHECK(!found.size && !found.count && highest == before, "a long id was taken");
        return;
    }
    CHECK(found.size == whole_size && found.count == count && highest == expected_highest,
          "%u ids in %u bytes, where %u in %u were written", found.count, found.size, count,
          whole_size);
    for (uint32_t i = 0; i < count; i++)
        CHECK(indices[i] == ids[i] - 1, "id %u of %u", i, count);
}

int main(void)
{
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        check_window(decode_short_ids, &seed);
        check_window(fastest_short_id_decoder(), &seed);
    }
    return 0;
}
