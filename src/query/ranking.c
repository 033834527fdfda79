#include "query/ranking.h"

void ranking_candidates(const struct ranking *ranking, bool drop_negative, index_vec *rows)
{
    for (uint32_t row = 0; row < ranking->count; row++)
        if (cost_deserves_row(&ranking->costs[row], drop_negative))
            vec_push(rows, row);
}

static uint32_t node_of(const struct ranking *ranking, uint32_t row)
{
    return ranking->branches ? ranking->branches[row].node : row;
}

static int compare_scores(const void *left, const void *right, void *context)
{
    const struct scored_row *a = left, *b = right;
    const struct ranking *ranking = context;
    if (a->score != b->score)
        return COMPARE(b->score, a->score);
    const int by_label =
        nodes_compare(ranking->nodes, node_of(ranking, a->row), node_of(ranking, b->row));
    return by_label ? by_label : COMPARE(a->row, b->row);
}

/*
 * Removes the rows that cannot be among the first `limit`, which spares sorting them. The lowest
 * score that can is found one bit at a time, from the highest.
 */
static void drop_hopeless(score_vec *scores, size_t limit)
{
    uint64_t bits = 1, least = 0;
    vec_for_each (each, scores)
        bits |= each->score;
    for (uint64_t bit = UINT64_C(1) << (63 - __builtin_clzll(bits)); bit; bit >>= 1) {
        size_t reaching = 0;
        vec_for_each (each, scores)
            reaching += each->score >= (least | bit);
        least |= reaching >= limit ? bit : 0;
    }
    size_t kept = 0;
    vec_for_each (each, scores)
        if (each->score >= least)
            scores->items[kept++] = *each;
    scores->len = kept;
}

void ranking_sort_scores(const struct ranking *ranking, score_vec *scores, size_t limit,
                         index_vec *rows)
{
    if (limit && limit < scores->len)
        drop_hopeless(scores, limit);
    vec_sort(scores, compare_scores, ranking);
    rows->len = 0;
    for (size_t i = 0; i < scores->len && (!limit || i < limit); i++)
        vec_push(rows, scores->items[i].row);
}

void ranking_sort(const struct ranking *ranking, enum measure measure, size_t limit,
                  index_vec *rows)
{
    AUTO_VEC score_vec scores = {0};
    vec_for_each (row, rows)
        vec_push(&scores,
                 (struct scored_row){magnitude(cost_of(&ranking->costs[*row], measure).sum), *row});
    ranking_sort_scores(ranking, &scores, limit, rows);
}
