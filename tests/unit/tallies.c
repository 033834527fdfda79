/* Packing a tally loses nothing. */
#include "check.h"
#include "compare/tally.h"

/* A multiple of `step`, of any size and sign. */
static int64_t random_sum(uint64_t *seed, int64_t step)
{
    const uint64_t limit = (uint64_t)(INT64_MAX / step) >> random_below(seed, 63) | 1;
    const int64_t sum = (int64_t)random_below(seed, limit) * step;
    return random_below(seed, 4) ? sum : -sum;
}

static void random_tally(uint64_t seed, struct tally *tally)
{
    const int64_t step = seed % 2 ? 1 : 10000000;
    const bool has_counts = seed % 3 == 0;
    *tally = (struct tally){.grain = (double)step};
    for (uint64_t left = seed * 10; left--;) {
        struct tally_cell cell = {.row = (uint32_t)random_below(&seed, NO_INDEX)};
        for (enum measure measure = 0; measure < MEASURES; measure++) {
            cell.sums[measure] = random_sum(&seed, step);
            const double grain = random_below(&seed, 2) ? tally->grain : random_unit(&seed);
            cell.variances[measure] = (float)((double)magnitude(cell.sums[measure]) * grain);
            if (has_counts)
                vec_push(&tally->counts, random_sum(&seed, 1));
        }
        vec_push(&tally->cells, cell);
    }
}

static void check_same(const struct tally *a, const struct tally *b)
{
    CHECK(a->cells.len == b->cells.len && a->counts.len == b->counts.len, "%zu cells",
          b->cells.len);
    for (size_t i = 0; i < a->cells.len; i++) {
        const struct tally_cell *x = &a->cells.items[i], *y = &b->cells.items[i];
        for (enum measure measure = 0; measure < MEASURES; measure++)
            CHECK(x->row == y->row && x->sums[measure] == y->sums[measure] &&
                      x->variances[measure] == y->variances[measure],
                  "cell %zu", i);
    }
    for (size_t i = 0; i < a->counts.len; i++)
        CHECK(a->counts.items[i] == b->counts.items[i], "count %zu", i);
}

int main(void)
{
    for (uint64_t seed = 0; seed < 30; seed++) {
        AUTO_TALLY struct tally original, packed, copy;
        random_tally(seed, &original);
        random_tally(seed, &packed);
        tally_pack(&packed);
        tally_unpack(&copy, &packed);
        check_same(&original, &copy);
    }
    return 0;
}
