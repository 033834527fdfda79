/* The filters that read labels. Each judges every distinct set of labels once. */
#include "profile/builder.h"
#include "profile/quantity.h"
#include "query/filters.h"
#include "query/label_test.h"

/* Counts, for each label set, how many of the tests it passes. */
static bool count_passes(const struct view *view, const string_list *texts, uint32_t *passes,
                         struct error *err)
{
    vec_for_each (text, texts) {
        CLEANUP(label_test_deinit) struct label_test test;
        if (!label_test_init(&test, view, *text, err))
            return false;
        for (uint32_t set = 0; set < view->profile.label_sets.len; set++)
            passes[set] += label_test_passes(&test, set);
    }
    return true;
}

struct label_verdicts {
    const uint32_t *focus_passes, *ignore_passes;
    size_t focus_count;
    bool any_focused, any_ignored;
};

static bool keep_labelled_sample(void *context, struct sample *sample, size_t index)
{
    (void)index;
    struct label_verdicts *v = context;
    const bool focused = v->focus_passes[sample->labels] == v->focus_count;
    const bool ignored = v->ignore_passes[sample->labels] > 0;
    v->any_focused |= focused;
    v->any_ignored |= ignored;
    return focused && !ignored;
}

bool filter_by_label(struct view *view, struct error *err)
{
    const struct query *q = view->query;
    if (!q->tagfocus.len && !q->tagignore.len)
        return true;
    AUTO_FREE uint32_t *focus = mem_zeroed(view->profile.label_sets.len, sizeof *focus);
    AUTO_FREE uint32_t *ignore = mem_zeroed(view->profile.label_sets.len, sizeof *ignore);
    if (!count_passes(view, &q->tagfocus, focus, err) ||
        !count_passes(view, &q->tagignore, ignore, err))
        return false;
    struct label_verdicts verdicts = {focus, ignore, .focus_count = q->tagfocus.len};
    profile_filter_samples(&view->profile, keep_labelled_sample, &verdicts);
    view_note_match(view, "tagfocus", q->tagfocus.len, verdicts.any_focused);
    view_note_match(view, "tagignore", q->tagignore.len, verdicts.any_ignored);
    return true;
}

bool filter_label_keys(struct view *view, struct error *err)
{
    struct profile *p = &view->profile;
    AUTO_PATTERN struct pattern *show = NULL, *hide = NULL;
    if (!pattern_create_any(&show, &view->query->tagshow, &p->strings, err) ||
        !pattern_create_any(&hide, &view->query->taghide, &p->strings, err))
        return false;
    if (!show && !hide)
        return true;
    vec_own(&p->labels);
    vec_own(&p->label_sets);
    bool any_shown = false, any_hidden = false;
    vec_for_each (set, &p->label_sets) {
        uint32_t kept = 0;
        span_for_each (label, &p->labels, *set) {
            const bool shown = !show || pattern_matches_id(show, label->key);
            const bool hidden = hide && pattern_matches_id(hide, label->key);
            any_shown |= shown;
            any_hidden |= hidden;
            if (shown && !hidden)
                p->labels.items[set->first + kept++] = *label;
        }
        set->count = kept;
    }
    view_note_match(view, "tagshow", show, any_shown);
    view_note_match(view, "taghide", hide, any_hidden);
    return true;
}

/* Makes the locations that stand for labels: the key is the file, and the values are the name. */
struct label_frames {
    struct view *view;
    struct key_set made;
    uint32_t first_location;
    uint64_t last_id;
    struct out name;
};

bool label_set_value(const struct view *view, uint32_t set, struct str key, struct out *value)
{
    const struct profile *p = &view->profile;
    bool found = false;
    out_clear(value);
    for_each_label (label, p, set) {
        if (!str_equal(profile_string(p, label->key), key))
            continue;
        found = true;
        out_puts(value, value->len ? "," : "");
        if (label->text) {
            out_str(value, profile_string(p, label->text));
        } else {
            const struct notation notation =
                notation_of(profile_string(p, label->unit), str_of(view->query->unit));
            out_puts(value, format_value(&notation, label->number).text);
        }
    }
    return found;
}

static uint32_t label_location(struct label_frames *f, uint32_t set, struct str key, bool *matched)
{
    struct profile *p = &f->view->profile;
    *matched |= label_set_value(f->view, set, key, &f->name);
    const struct function function = {.name = pool_intern(&p->strings, out_contents(&f->name)),
                                      .file = pool_intern(&p->strings, key)};
    const uint32_t index =
        f->first_location + key_set_add(&f->made, key_of_pair(function.name, function.file));
    if (index == p->locations.len) {
        vec_push(&p->locations, (struct location){.id = ++f->last_id,
                                                  .lines = {(uint32_t)p->lines.len, 1},
                                                  .mapping = NO_INDEX});
        vec_push(&p->lines, (struct line){.function = (uint32_t)p->functions.len});
        vec_push(&p->functions, function);
    }
    return index;
}

/* The frames for one option: for each label set, a row of one location per key, the last first. */
struct label_rows {
    VEC(struct str) keys;
    uint32_t *rows; /* each is made when a sample first needs it */
    bool matched;
};

static bool label_rows_init(struct label_rows *r, const struct profile *p, const char *keys,
                            struct error *err)
{
    enum { MAX_KEYS = 64 };
    for (struct str rest = str_of(keys), key; str_next_field(&rest, ',', &key);)
        if (key.len)
            vec_push(&r->keys, key);
    if (r->keys.len > MAX_KEYS)
        return fail(err, "%zu keys are more than the limit of %d", r->keys.len, MAX_KEYS);
    r->rows = new_index_map(r->keys.len * p->label_sets.len);
    return true;
}

static void label_rows_deinit(struct label_rows *r)
{
    vec_deinit(&r->keys);
    free(r->rows);
}

static const uint32_t *label_row(struct label_frames *f, struct label_rows *r, uint32_t set)
{
    uint32_t *row = r->rows + set * r->keys.len;
    for (size_t i = 0; i < r->keys.len && row[i] == NO_INDEX; i++)
        row[i] = label_location(f, set, r->keys.items[r->keys.len - 1 - i], &r->matched);
    return row;
}

bool filter_add_label_frames(struct view *view, struct error *err)
{
    struct profile *p = &view->profile;
    CLEANUP(label_rows_deinit) struct label_rows roots = {0}, leaves = {0};
    if (!label_rows_init(&roots, p, view->query->tagroot, err))
        return fail_within(err, "tagroot");
    if (!label_rows_init(&leaves, p, view->query->tagleaf, err))
        return fail_within(err, "tagleaf");
    if (!roots.keys.len && !leaves.keys.len)
        return true;
    struct label_frames maker = {view, .first_location = (uint32_t)p->locations.len};
    vec_for_each (location, &p->locations)
        maker.last_id = MAX(maker.last_id, location->id);
    const size_t total = p->frames.len + p->samples.len * (roots.keys.len + leaves.keys.len);
    if (total > MAX_FRAMES)
        return fail(err, "with the labels' frames, " FRAMES_FAULT);
    index_vec frames = {0};
    vec_reserve(&frames, total);
    vec_own(&p->samples);
    vec_for_each (sample, &p->samples) {
        const uint32_t first = (uint32_t)frames.len;
        const uint32_t *root_row = label_row(&maker, &roots, sample->labels);
        const uint32_t *leaf_row = label_row(&maker, &leaves, sample->labels);
        vec_append(&frames, leaf_row, leaves.keys.len);
        vec_append(&frames, p->frames.items + sample->stack.first, sample->stack.count);
        vec_append(&frames, root_row, roots.keys.len);
        sample->stack = (struct span){first, (uint32_t)frames.len - first};
    }
    vec_deinit(&p->frames);
    p->frames = frames;
    key_set_deinit(&maker.made);
    out_deinit(&maker.name);
    view_note_match(view, "tagroot", roots.keys.len, roots.matched);
    view_note_match(view, "tagleaf", leaves.keys.len, leaves.matched);
    return true;
}
