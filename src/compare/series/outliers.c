#include "compare/series/outliers.h"

#include <math.h>

#include "util/task.h"

enum { LEAST_PARTS = 3 };
/* A smaller difference between shares is of no interest, however sure it is. */
#define LEAST_DIFFERENCE 0.01
/* The shares of a part with less than this of the median total are too rough to set the norm. */
#define THIN_PART 0.1
/* The scatter is itself an estimate, worth about this many degrees of freedom. */
#define SCATTER_FREEDOM 10.0

struct member {
    uint32_t part;
    double total;
    bool is_thin;
    /* For the row at hand. */
    double share, grain; /* what one sample adds to the share */
    double score;        /* how far the share is from the mean, for its sampling error */
};

struct search {
    struct grid_reader reader;
    VEC(struct member) members; /* the parts that are judged */
    index_vec suspects;         /* among those, the most suspect first */
    double scatter; /* how much a share typically varies beyond sampling, relative to itself */
    struct outlier *outliers;
};

static int compare_totals(const void *a, const void *b, void *unused)
{
    (void)unused;
    const struct member *first = a, *second = b;
    const int order = COMPARE(first->total, second->total);
    return order ? order : COMPARE(first->part, second->part);
}

static int compare_scores(const void *left, const void *right, void *context)
{
    const struct member *members = context;
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const int order = COMPARE(members[b].score, members[a].score);
    return order ? order : COMPARE(a, b);
}

static void choose_members(struct search *s)
{
    const struct grid *grid = s->reader.grid;
    grid_read(&s->reader, TOTAL_ROW);
    for (uint32_t part = 0; part < grid->parts.len; part++)
        if (s->reader.values[part].near > 0 && !grid->parts.items[part].is_leftover)
            vec_push(&s->members, (struct member){part, s->reader.values[part].near});
    vec_sort(&s->members, compare_totals, NULL);
    vec_for_each (member, &s->members)
        member->is_thin = member->total < THIN_PART * s->members.items[s->members.len / 2].total;
}

/* Returns the mean of the shares. */
static double read_shares(struct search *s, uint32_t row)
{
    grid_read(&s->reader, row);
    /* Exact counts, such as those of goroutines, are still a draw from the work in progress. */
    const double grain = s->reader.grain > 0 ? s->reader.grain : s->reader.scales[0].near;
    double sum = 0, count = 0;
    vec_for_each (member, &s->members) {
        member->share = s->reader.values[member->part].near / member->total;
        member->grain = grain / member->total;
        sum += member->is_thin ? 0 : member->share;
        count += !member->is_thin;
    }
    return sum / count;
}

/* Medians, so that no outlier has a say. */
static void measure_scatter(struct search *s)
{
    AUTO_VEC index_vec rows = {0};
    AUTO_VEC VEC(double) shares = {0};
    AUTO_VEC VEC(double) excesses = {0};
    grid_large_rows(s->reader.grid, &rows);
    vec_for_each (row, &rows) {
        read_shares(s, *row);
        shares.len = 0;
        vec_for_each (member, &s->members)
            if (!member->is_thin)
                vec_push(&shares, member->share);
        const double usual = median_of(shares.items, shares.len), count = (double)shares.len;
        if (usual <= 0 || shares.len < LEAST_PARTS)
            continue;
        vec_for_each (share, &shares)
            *share = fabs(*share - usual);
        /* The median distance is 0.67 standard deviations, and less among few. */
        const double spread = median_of(shares.items, shares.len) / (0.6745 * (1 - 1.2 / count));
        const double grain = s->members.items[s->members.len / 2].grain;
        vec_push(&excesses, (spread * spread - usual * grain) / (usual * usual));
    }
    s->scatter = sqrt(fmax(median_of(excesses.items, excesses.len), 0));
}

/* Picks at most a third of the members. */
static void find_suspects(struct search *s, uint32_t row)
{
    const double mean = read_shares(s, row);
    s->suspects.len = 0;
    vec_for_each (member, &s->members) {
        const double distance = fabs(member->share - mean);
        /* The mean leans towards an outlier, by a third of the way among three. */
        if (distance < LEAST_DIFFERENCE / 2)
            continue;
        member->score = distance / sqrt(member->grain * fmax(member->share, mean));
        if (member->score > 1.5)
            vec_push(&s->suspects, (uint32_t)(member - s->members.items));
    }
    vec_sort(&s->suspects, compare_scores, s->members.items);
    s->suspects.len = MIN(s->suspects.len, s->members.len / 3);
}

/* The members that count as ordinary, as the old side of a comparison. */
struct norm {
    struct estimate estimate;
    double grains;
};

static struct reading reading_of(const struct member *member)
{
    return (struct reading){amount_real(member->share), member->share * member->grain};
}

static void norm_add(struct norm *norm, const struct member *member)
{
    if (member->is_thin)
        return;
    estimate_add(&norm->estimate, reading_of(member));
    norm->grains += member->grain;
}

static bool stands_out(const struct search *s, const struct member *member, const struct norm *norm,
                       double risk)
{
    const double count = norm->estimate.runs, usual = estimate_mean(&norm->estimate);
    if (count < LEAST_PARTS - 1 || fabs(member->share - usual) < LEAST_DIFFERENCE)
        return false;
    const double factors = fabs(log(member->share / usual)) / (s->scatter * sqrt(1 + 1 / count));
    if (student_tail(fmin(factors, 1e6), SCATTER_FREEDOM) > risk)
        return false;
    struct contrast contrast = {.sides[OLD] = norm->estimate,
                                .grains = {norm->grains / count / count, member->grain},
                                .risk = risk};
    estimate_add(&contrast.sides[NEW], reading_of(member));
    return contrast_is_beyond_noise(&contrast);
}

/* One row that swells thins all the others, so the largest difference is the cause. */
static void accuse(struct search *s, const struct member *member, uint32_t row, double usual)
{
    struct outlier *known = &s->outliers[member->part];
    const double difference = member->share - usual, before = known->share - known->usual_share;
    const double bias = 1e-9; /* of two equal and opposite differences, the gain is named */
    if (known->row == NO_INDEX || fabs(difference + bias) > fabs(before + bias))
        *known = (struct outlier){row, member->share, usual};
}

/*
 * Two outliers would hide each other by widening the others' spread. So all suspects are set aside,
 * and come back from the least suspect on, until one stands out from those that are back.
 */
static void judge_row(struct search *s, uint32_t row)
{
    find_suspects(s, row);
    if (!s->suspects.len)
        return;
    vec_for_each (suspect, &s->suspects)
        s->members.items[*suspect].score = -1;
    struct norm norm = {0};
    vec_for_each (member, &s->members) {
        if (member->score >= 0)
            norm_add(&norm, member);
        member->score = 0;
    }
    const double risk = grid_risk(s->reader.grid, row) / 2 / (double)s->members.len;
    bool found = false;
    while (s->suspects.len) {
        const struct member *member = &s->members.items[s->suspects.items[--s->suspects.len]];
        if (stands_out(s, member, &norm, risk)) {
            accuse(s, member, row, estimate_mean(&norm.estimate));
            found = true;
        } else if (!found) {
            norm_add(&norm, member);
        }
    }
}

bool outliers_can_be_told(const struct grid *grid)
{
    size_t count = 0;
    vec_for_each (part, &grid->parts)
        count += !part->is_leftover && part->totals.total.sum > 0;
    return count >= LEAST_PARTS && !grid->set.view.query->mean && !grid->has_negatives;
}

struct outlier *outliers_find(const struct grid *grid)
{
    struct search s = {.outliers = mem_alloc(grid->parts.len, sizeof *s.outliers)};
    for (size_t part = 0; part < grid->parts.len; part++)
        s.outliers[part] = (struct outlier){NO_INDEX};
    if (!outliers_can_be_told(grid))
        return s.outliers;
    grid_reader_init(&s.reader, grid);
    choose_members(&s);
    measure_scatter(&s);
    for (uint32_t row = 0; row < grid->rows.len; row++) {
        if (row % 256 == 0 && task_cancelled())
            break;
        if (grid->rows.items[row].size > 0)
            judge_row(&s, row);
    }
    grid_reader_deinit(&s.reader);
    vec_deinit(&s.members);
    vec_deinit(&s.suspects);
    return s.outliers;
}
