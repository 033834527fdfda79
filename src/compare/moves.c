/*
 * How much of a row's growth only moved there: by a rename, by extracting or inlining a function,
 * or by doing the same job another way.
 *
 * Followed from the root, a stack may come to a call that the other side never makes. The caller
 * there is its anchor: the nearest function that both sides have on that path. What an anchor lost
 * on calls that are gone pays for what it gained on new ones, and so does whatever else keeps its
 * cum from growing. Growth along a path that both sides have is never paid for.
 */
#include <math.h>

#include "compare/calls.h"
#include "compare/ledger.h"
#include "compare/sides.h"

/* A move that explains less than this share of a row's growth is the chance of sampling. */
#define LEAST_MOVED_SHARE 0.1

/* Which of several lost most; `row` is unset while `loss` is 0. */
struct loser {
    double loss;
    uint32_t row;
};

static void note_loss(struct loser *loser, uint32_t row, double loss)
{
    if (loss > loser->loss || (loss == loser->loss && row < loser->row))
        *loser = (struct loser){loss, row};
}

struct flow {
    double gained, lost;
    struct loser loser;
};

static void flow_add(struct flow *flow, uint32_t row, double gained, double lost)
{
    flow->gained += gained;
    flow->lost += lost;
    note_loss(&flow->loser, row, lost - gained);
}

/* Where a function's cost went and came from. */
struct account {
    struct flow changed;         /* on its changed calls, and in its own code */
    struct loser callee;         /* among its other calls */
    struct flow lines[MEASURES]; /* among its rows */
    bool has_loose_lines;        /* one of those is on one side only */
};

struct mover {
    struct comparison *comparison;
    struct calls calls;
    struct account *accounts; /* by function, and for the root */
    enum measure measure;
    bool *wanted;        /* by row */
    struct ledger paths; /* by row and anchor */
};

static void mover_deinit(struct mover *m)
{
    calls_deinit(&m->calls);
    free(m->accounts);
    free(m->wanted);
    ledger_deinit(&m->paths);
}

static double growth_of(const struct change *change)
{
    return change_growth(change);
}

static void flow_add_change(struct flow *flow, uint32_t row, const struct change *change)
{
    flow_add(flow, row, fmax(growth_of(change), 0), fmax(-growth_of(change), 0));
}

static void book_call(struct account *account, const struct call *call)
{
    if (call->is_changed)
        flow_add(&account->changed, call->callee, call->costs[NEW], call->costs[OLD]);
    else
        note_loss(&account->callee, call->callee, call->costs[OLD] - call->costs[NEW]);
}

static void open_accounts(struct mover *m)
{
    const struct calls *calls = &m->calls;
    m->accounts = mem_zeroed(calls->root + 1, sizeof *m->accounts);
    for (uint32_t row = 0; row < calls->root; row++) {
        const struct compared_row *compared = &m->comparison->rows.items[row];
        struct account *account = &m->accounts[calls->functions[row]];
        if (calls->functions[row] == row)
            flow_add_change(&account->changed, row, function_change(calls, row, MEASURE_FLAT));
        for (enum measure measure = 0; measure < MEASURES; measure++)
            flow_add_change(&account->lines[measure], row, &compared->changes[measure]);
        account->has_loose_lines |= compared->present[OLD] != compared->present[NEW];
    }
    for (uint32_t function = 0; function <= calls->root; function++) {
        const struct caller *caller = &calls->callers[function];
        for (uint32_t i = 0; i < caller->count; i++)
            book_call(&m->accounts[function], &caller->calls[i]);
    }
}

/* Returns how many entries, from the leaf, lie beyond the stack's anchor; 0 if it has none. */
static size_t find_anchor(const struct calls *calls, const uint32_t *rows, const index_vec *stack,
                          uint32_t *anchor)
{
    *anchor = calls->root;
    for (size_t beyond = stack->len; beyond > 0; beyond--) {
        const uint32_t callee = calls->functions[rows[entry_id(stack->items[beyond - 1])]];
        if (call_is_changed(calls, *anchor, callee))
            return beyond;
        *anchor = callee;
    }
    return 0;
}

static void follow_run(void *context, const struct matched_run *run, int side, double scale)
{
    struct mover *m = context;
    AUTO_FREE size_t *seen = mem_zeroed(run->nodes.list.len, sizeof *seen);
    struct stack_walk walk = {run, m->wanted, m->measure};
    while (stack_walk_next(&walk)) {
        uint32_t anchor;
        const size_t beyond = find_anchor(&m->calls, run->rows, &walk.stack, &anchor);
        if (!beyond)
            continue;
        /* A row that the stack has on both sides of the anchor owes its cum to the old path. */
        for (size_t at = m->measure == MEASURE_FLAT ? 1 : walk.stack.len; at-- > 0;) {
            const uint32_t node = entry_id(walk.stack.items[at]);
            if (at < beyond && seen[node] != walk.next && m->wanted[run->rows[node]])
                ledger_add(&m->paths, run->rows[node], anchor,
                           (double)walk.value * (side == NEW ? scale : -scale));
            seen[node] = walk.next;
        }
    }
}

/* What an anchor's gains cost in all. */
struct balance {
    double excess;    /* the part of its gains that nothing pays for */
    bool has_grown;   /* its cum, beyond noise */
    bool is_doubtful; /* its cum hardly shows the excess, but is too noisy to rule that out */
};

static struct balance balance_of(const struct mover *m, uint32_t anchor)
{
    const struct flow *changed = &m->accounts[anchor].changed;
    const struct change *cum = function_change(&m->calls, anchor, MEASURE_CUM);
    struct contrast contrast = comparison_contrast(m->comparison, cum, FALSE_ALARM_RATE);
    const double growth = growth_of(cum);
    struct balance balance = {fmax(changed->gained - changed->lost, 0),
                              growth > 0 && contrast_is_beyond_noise(&contrast)};
    if (growth >= balance.excess)
        return balance;
    contrast_credit(&contrast, balance.excess);
    if (contrast_is_beyond_noise(&contrast))
        balance.excess = balance.has_grown ? growth : 0;
    else
        balance.is_doubtful = !balance.has_grown && growth < balance.excess / 2;
    return balance;
}

static struct move *move_of(const struct mover *m, uint32_t row)
{
    return &comparison_open_cause(m->comparison, row, m->measure)->move;
}

static void credit(struct move *move, double paid, struct loser source, bool is_line)
{
    if (source.loss <= 0 || paid <= 0)
        return;
    move->amount += paid;
    if (paid > move->largest) {
        move->largest = paid;
        move->source = source.row;
        move->is_from_line = is_line;
    }
}

static void credit_path(struct mover *m, uint32_t row, uint32_t anchor, double growth)
{
    struct move *move = move_of(m, row);
    const struct account *account = &m->accounts[anchor];
    const struct balance balance = balance_of(m, anchor);
    const struct change *function =
        function_change(&m->calls, m->calls.functions[row], MEASURE_CUM);
    /*
     * New functions share the excess. One that was there before may have only come along with a
     * renamed caller, so where the anchor grew, it answers for all of the excess.
     */
    const double unpaid = balance.has_grown && change_value(function, OLD) != 0
                              ? fmin(growth, balance.excess)
                              : growth * balance.excess / fmax(account->changed.gained, growth);
    const bool is_replacement =
        account->changed.lost >= fmin(growth - unpaid, account->callee.loss) / 2 &&
        account->changed.loser.loss > 0;
    credit(move, growth - unpaid, is_replacement ? account->changed.loser : account->callee, false);
    move->doubtful += balance.is_doubtful ? unpaid : 0;
}

/* A row's own code takes over from callees that are gone, and from lines that have shifted. */
static void credit_own_code(struct mover *m, uint32_t row)
{
    const struct account *account = &m->accounts[m->calls.functions[row]];
    const struct flow *lines = &account->lines[m->measure], *changed = &account->changed;
    struct move *move = move_of(m, row);
    const double share = growth_of(compared_change(m->comparison, row, m->measure)) / lines->gained,
                 net = lines->gained - lines->lost;
    if (account->has_loose_lines)
        credit(move, share * fmin(lines->lost, lines->gained), lines->loser, true);
    if (m->measure == MEASURE_FLAT && net > 0 && changed->gained > 0)
        credit(move, share * net * fmin(changed->lost / changed->gained, 1), changed->loser, false);
}

static void settle(struct mover *m, uint32_t row)
{
    struct move *move = move_of(m, row);
    const double growth = change_growth(compared_change(m->comparison, row, m->measure));
    if (move->amount < growth * LEAST_MOVED_SHARE)
        *move = (struct move){.doubtful = move->doubtful};
    if (move->amount > growth * (1 - ROUNDING))
        move->amount = growth;
    const struct contrast rest = comparison_row_contrast(m->comparison, row, m->measure);
    move->explains_all =
        move->amount > 0 && (move->amount == growth || !contrast_is_beyond_noise(&rest));
}

static bool find_moves(struct mover *m, struct error *err)
{
    ledger_deinit(&m->paths);
    if (m->calls.any_changed && !sides_revisit(m->comparison, follow_run, m, err))
        return false;
    for (size_t at = 0; at < m->paths.growths.len; at++)
        if (m->paths.growths.items[at] > 0)
            credit_path(m, ledger_row(&m->paths, at), ledger_key(&m->paths, at),
                        m->paths.growths.items[at]);
    for (uint32_t row = 0; row < m->comparison->rows.len; row++) {
        if (m->wanted[row]) {
            credit_own_code(m, row);
            settle(m, row);
        }
    }
    return true;
}

bool comparison_find_moves(struct comparison *c, const enum interest interests[MEASURES],
                           struct error *err)
{
    /* A mean is not the sum of its parts. */
    if (c->params.query->mean)
        return true;
    CLEANUP(mover_deinit) struct mover m = {c, .wanted = mem_zeroed(c->rows.len, sizeof(bool))};
    for (m.measure = 0; m.measure < MEASURES; m.measure++) {
        bool any = false;
        const enum interest interest = interests[m.measure];
        for (uint32_t row = 0; interest != INTEREST_NONE && row < c->rows.len; row++) {
            const struct change *change = compared_change(c, row, m.measure);
            m.wanted[row] = change_has_grown(change) &&
                            (interest == INTEREST_ALL || !comparison_is_small(c, change));
            any |= m.wanted[row];
        }
        if (!any)
            continue;
        if (!m.accounts) {
            if (!calls_init(&m.calls, c, err))
                return false;
            open_accounts(&m);
        }
        if (!find_moves(&m, err))
            return false;
    }
    return true;
}
