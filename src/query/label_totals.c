#include "query/label_totals.h"

#include "profile/builder.h"
#include "profile/quantity.h"

static int compare_totals(const void *left, const void *right, void *unused)
{
    (void)unused;
    const struct label_total *a = left, *b = right;
    if (a->key.ptr != b->key.ptr)
        return str_compare(a->key, b->key);
    const int by_size = COMPARE(magnitude(b->sum), magnitude(a->sum));
    return by_size ? by_size : str_compare(a->value, b->value);
}

static string_id shown_value(struct label_totals *totals, const struct view *view,
                             const struct label *label)
{
    if (label->text)
        return label->text;
    const struct notation notation =
        notation_of(label_unit(view, label), str_of(view->query->unit));
    const struct quantity number = format_value(&notation, label->number);
    return pool_intern(&totals->strings, quantity_str(&number));
}

static bool sum_values(struct label_totals *totals, const struct view *view)
{
    const struct profile *p = &view->profile;
    /* `count` is of samples here: a label that only empty samples have is still listed. */
    AUTO_FREE struct weight *sets = mem_zeroed(p->label_sets.len, sizeof *sets);
    for (size_t i = 0; i < p->samples.len; i++)
        weight_add(&sets[p->samples.items[i].labels],
                   (struct weight){sample_weight(view, i).sum, 1});
    CLEANUP(key_set_deinit) struct key_set pairs = {0};
    table_reserve(&pairs.table, p->label_sets.len);
    for (uint32_t set = 0; set < p->label_sets.len; set++) {
        if (!sets[set].count)
            continue;
        for_each_label (label, p, set) {
            const string_id value = shown_value(totals, view, label);
            const uint32_t at = key_set_add(&pairs, key_of_pair(label->key, value));
            if (at == totals->values.len)
                vec_push(&totals->values,
                         (struct label_total){profile_string(p, label->key),
                                              pool_get(&totals->strings, value), 0});
            int64_t *sum = &totals->values.items[at].sum;
            if (__builtin_add_overflow(*sum, sets[set].sum, sum))
                return false;
        }
    }
    return true;
}

bool label_totals_init(struct label_totals *totals, const struct view *view, struct error *err)
{
    *totals = (struct label_totals){0};
    pool_init_over(&totals->strings, &view->profile.strings);
    if (!sum_values(totals, view))
        return fail(err, OVERFLOW_FAULT);
    vec_sort(&totals->values, compare_totals, NULL);
    for (uint32_t i = 0; i < totals->values.len; i++) {
        const struct label_total *value = &totals->values.items[i];
        if (!i || vec_last(&totals->keys).key.ptr != value->key.ptr)
            vec_push(&totals->keys, (struct label_key_total){value->key, 0, {i, 0}});
        struct label_key_total *key = &vec_last(&totals->keys);
        key->values.count++;
        if (__builtin_add_overflow(key->sum, value->sum, &key->sum))
            return fail(err, OVERFLOW_FAULT);
    }
    return true;
}

void label_totals_deinit(struct label_totals *totals)
{
    vec_deinit(&totals->keys);
    vec_deinit(&totals->values);
    pool_deinit(&totals->strings);
}
