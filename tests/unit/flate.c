/* What deflate_piece() writes must not depend on what the heap held before. */
#include "util/flate.h"
#include "check.h"

enum { LITTER_SIZE = 100 << 10, TEXT_SIZE = 4096 };

/* Frees a block that is large enough for the compressor's state, for malloc() to hand out again. */
static void litter_heap(uint16_t value)
{
    volatile uint16_t *block = mem_alloc(LITTER_SIZE, 1);
    for (size_t i = 0; i < LITTER_SIZE / sizeof *block; i++)
        block[i] = value;
    free((void *)block);
}

int main(void)
{
    /* The second half repeats the first, which only a compressor with a large window can see. */
    char text[TEXT_SIZE];
    uint64_t seed = 1;
    for (size_t i = 0; i < TEXT_SIZE / 2; i++)
        text[i] = text[i + TEXT_SIZE / 2] = (char)random_next(&seed);
    for (uint16_t value = 0; value < 16; value++) {
        litter_heap(value);
        AUTO_OUT struct out packed = {0};
        deflate_piece((struct str){text, sizeof text}, true, &packed);
        CHECK(packed.len < TEXT_SIZE * 3 / 4, "%zu bytes on a heap full of %d", packed.len, value);
    }
    return 0;
}
