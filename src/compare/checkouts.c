#include "compare/checkouts.h"

#include "util/out.h"

/* A prefix may stand for several, as the empty one does after `go build -trimpath`. */
enum { MAX_MOVES_PER_PREFIX = 16 };

struct unifier {
    struct checkouts *known;
    struct key_set own;   /* this run's paths */
    struct key_set taken; /* those, and the paths that they have been given */
    struct key_set moves; /* a prefix of this run's and a serial number */
    index_vec targets;    /* for each of those, the prefix that it stands for */
    struct out scratch;
};

static bool has(const struct key_set *set, uint64_t key)
{
    return key_set_find(set, key) != NO_INDEX;
}

static uint64_t function_key(struct checkouts *known, struct placed_function function)
{
    const struct str path = pool_get(known->strings, function.path);
    const char *slash = memrchr(path.ptr, '/', path.len);
    const struct str base = slash ? str_between(slash + 1, str_end(path)) : path;
    return key_of_pair(function.name, pool_intern(known->strings, base));
}

static bool starts_element(struct str path, size_t at)
{
    return at == 0 || path.ptr[at - 1] == '/';
}

/* Notes what is left of two paths to one file without the elements that they both end in. */
static void learn_move(struct unifier *u, string_id own, string_id known)
{
    struct pool *strings = u->known->strings;
    const struct str from = pool_get(strings, own), to = pool_get(strings, known);
    size_t shared = 0;
    for (size_t n = 1; n <= MIN(from.len, to.len); n++) {
        if (from.ptr[from.len - n] != to.ptr[to.len - n])
            break;
        if (starts_element(from, from.len - n) && starts_element(to, to.len - n))
            shared = n;
    }
    const string_id prefix = pool_intern(strings, str_take(from, from.len - shared)),
                    target = pool_intern(strings, str_take(to, to.len - shared));
    for (uint32_t serial = 0; serial < MAX_MOVES_PER_PREFIX; serial++) {
        const uint32_t move = key_set_add(&u->moves, key_of_pair(prefix, serial));
        if (move == u->targets.len)
            vec_push(&u->targets, target);
        if (u->targets.items[move] == target)
            return;
    }
}

/* The known file that a move leads to; or else, for later runs to find, where the file would be. */
static string_id moved_path(struct unifier *u, string_id own)
{
    struct pool *strings = u->known->strings;
    const struct str path = pool_get(strings, own);
    string_id best = own;
    for (size_t at = 0; at <= path.len; at++) {
        const string_id prefix =
            starts_element(path, at) ? pool_find(strings, str_take(path, at)) : NO_INDEX;
        for (uint32_t serial = 0; prefix != NO_INDEX; serial++) {
            const uint32_t move = key_set_find(&u->moves, key_of_pair(prefix, serial));
            if (move == NO_INDEX)
                break;
            out_clear(&u->scratch);
            out_str(&u->scratch, pool_get(strings, u->targets.items[move]));
            out_str(&u->scratch, str_drop(path, at));
            const string_id moved = pool_intern(strings, out_contents(&u->scratch));
            if (has(&u->taken, moved))
                continue;
            if (has(&u->known->paths, moved))
                return moved;
            best = best == own ? moved : best;
        }
    }
    return best;
}

static void remember(struct checkouts *known, struct placed_function function)
{
    key_set_add(&known->paths, function.path);
    const uint32_t at = key_set_add(&known->functions, function_key(known, function));
    if (at == known->homes.len)
        vec_push(&known->homes, function.path);
    else if (known->homes.items[at] != function.path)
        known->homes.items[at] = NO_INDEX;
}

void checkouts_unify(struct checkouts *known, struct placed_function *functions, size_t count)
{
    struct unifier u = {.known = known};
    for (size_t i = 0; i < count; i++) {
        key_set_add(&u.own, functions[i].path);
        key_set_add(&u.taken, functions[i].path);
    }
    for (size_t i = 0; i < count; i++) {
        if (!functions[i].path || has(&known->paths, functions[i].path))
            continue;
        const uint32_t at = key_set_find(&known->functions, function_key(known, functions[i]));
        const string_id home = at == NO_INDEX ? NO_INDEX : known->homes.items[at];
        if (home != NO_INDEX && !has(&u.own, home))
            learn_move(&u, functions[i].path, home);
    }
    AUTO_FREE string_id *unified = new_index_map(u.own.keys.len);
    for (size_t i = 0; i < u.own.keys.len; i++) {
        const string_id path = (string_id)u.own.keys.items[i];
        unified[i] = !path || has(&known->paths, path) ? path : moved_path(&u, path);
        key_set_add(&u.taken, unified[i]);
    }
    for (size_t i = 0; i < count; i++) {
        functions[i].path = unified[key_set_find(&u.own, functions[i].path)];
        remember(known, functions[i]);
    }
    key_set_deinit(&u.own);
    key_set_deinit(&u.taken);
    key_set_deinit(&u.moves);
    vec_deinit(&u.targets);
    out_deinit(&u.scratch);
}

void checkouts_deinit(struct checkouts *checkouts)
{
    key_set_deinit(&checkouts->paths);
    key_set_deinit(&checkouts->functions);
    vec_deinit(&checkouts->homes);
}
