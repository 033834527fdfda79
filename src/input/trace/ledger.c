#include "input/trace/ledger.h"

#include "input/format.h"

/* A stretch of time that is cut at whole milliseconds gets exactly its share of every entry. */
enum { TIME_CELL = 1000000 };

void ledger_deinit(struct ledger *ledger)
{
    vec_deinit(&ledger->scopes);
    table_deinit(&ledger->scope_table);
    vec_deinit(&ledger->accounts);
    table_deinit(&ledger->account_table);
    vec_deinit(&ledger->entries);
}

uint32_t ledger_scope(struct ledger *ledger, uint32_t parent, string_id name, uint32_t lineage)
{
    const uint32_t hash = (uint32_t)hash_mix(key_of_pair(parent, name), lineage);
    const struct scope *const known = ledger->scopes.items;
    const uint32_t found = table_find(&ledger->scope_table, hash, i,
                                      known[i].parent == parent && known[i].name == name &&
                                          known[i].lineage == lineage);
    if (likely(found != NO_INDEX))
        return found;
    vec_push(&ledger->scopes, (struct scope){parent, name, lineage});
    return table_add(&ledger->scope_table, hash, ledger->scopes.len - 1);
}

uint32_t ledger_private_scope(struct ledger *ledger, string_id function)
{
    vec_push(&ledger->scopes, (struct scope){NO_INDEX, function});
    return (uint32_t)ledger->scopes.len - 1;
}

uint32_t ledger_account(struct ledger *ledger, struct activity activity, uint32_t scope)
{
    const uint32_t hash = (uint32_t)hash_mix(key_of_pair(activity.state, activity.stack),
                                             key_of_pair(activity.column, scope));
    const struct account *const known = ledger->accounts.items;
    const uint32_t found =
        table_find(&ledger->account_table, hash, i,
                   known[i].scope == scope && known[i].activity.stack == activity.stack &&
                       known[i].activity.state == activity.state &&
                       known[i].activity.column == activity.column);
    if (likely(found != NO_INDEX))
        return found;
    vec_push(&ledger->accounts, (struct account){activity, scope, 0, NO_INDEX, NO_INDEX, NO_INDEX});
    return table_add(&ledger->account_table, hash, ledger->accounts.len - 1);
}

/* A busy program changes state millions of times a second, so entries in one cell are joined. */
void ledger_note_entry(struct ledger *ledger, struct entry entry)
{
    uint32_t *last = &ledger->accounts.items[entry.account].last_entry;
    const int64_t cell = entry.begin / TIME_CELL;
    if (cell != entry.end / TIME_CELL) {
        vec_push(&ledger->entries, entry);
    } else if (*last != NO_INDEX && ledger->entries.items[*last].begin / TIME_CELL == cell) {
        struct entry *joined = &ledger->entries.items[*last];
        *joined = (struct entry){MIN(joined->begin, entry.begin), MAX(joined->end, entry.end),
                                 add_clamped(joined->nanos, entry.nanos), entry.account};
    } else {
        *last = (uint32_t)ledger->entries.len;
        vec_push(&ledger->entries, entry);
    }
}

struct sample_maker {
    struct builder *builder;
    string_id goroutine_key, region_key, state_key, task_key;
    VEC(struct label) labels;
    index_vec stack;
};

static void add_label(struct sample_maker *m, string_id key, string_id text)
{
    vec_for_each (label, &m->labels)
        if (label->key == key && label->text == text)
            return;
    if (text)
        vec_push(&m->labels, (struct label){.key = key, .text = text});
}

/* The outermost region and task come first. Returns the goroutine's function, or 0. */
static string_id add_scope_labels(struct sample_maker *m, const struct ledger *ledger,
                                  const struct user_tasks *tasks, uint32_t index)
{
    const struct scope *scope = &ledger->scopes.items[index];
    if (scope->parent == NO_INDEX) {
        add_label(m, m->goroutine_key,
                  scope->name ? scope->name : builder_string(m->builder, STR("unknown")));
        return scope->name;
    }
    const string_id function = add_scope_labels(m, ledger, tasks, scope->parent);
    add_label(m, m->region_key, scope->name);
    const struct str lineage = pool_get(&tasks->lineages, scope->lineage);
    for (size_t at = lineage.len; at;) {
        string_id name;
        memcpy(&name, lineage.ptr + (at -= sizeof name), sizeof name);
        add_label(m, m->task_key, name);
    }
    return function;
}

static void push_bare_frame(struct sample_maker *m, string_id name)
{
    const struct line line = {builder_function(m->builder, (struct function){.name = name})};
    vec_push(&m->stack, builder_location(m->builder, (struct location){0}, &line, 1));
}

/* All that is known then is the function that the goroutine started in, and no place in it. */
static void describe_missing_stack(struct sample_maker *m, string_id state, string_id function)
{
    AUTO_FREE char *name =
        mem_printf("[%s, no stack]", profile_string(&m->builder->profile, state).ptr);
    push_bare_frame(m, builder_string(m->builder, str_of(name)));
    if (function)
        push_bare_frame(m, function);
}

static void fill_values(int64_t values[TRACE_COLUMNS], enum trace_column column, int64_t nanos)
{
    memset(values, 0, TRACE_COLUMNS * sizeof *values);
    values[WALL] = column == CPU ? 0 : nanos;
    values[column] = nanos;
}

void ledger_make_samples(const struct ledger *ledger, const struct tables *tables,
                         const struct user_tasks *tasks)
{
    struct builder *b = tables->builder;
    struct sample_maker m = {b, builder_string(b, STR("goroutine"))};
    m.region_key = builder_string(b, STR("region"));
    m.state_key = builder_string(b, STR("state"));
    m.task_key = builder_string(b, STR("task"));
    int64_t values[TRACE_COLUMNS];
    AUTO_FREE uint32_t *samples = new_index_map(ledger->accounts.len);
    vec_for_each (account, &ledger->accounts) {
        if (b->profile.frames.len > MAX_SHARED_FRAMES)
            b->fault = SHARED_FRAMES_FAULT;
        if (!account->nanos || b->fault)
            continue;
        m.labels.len = m.stack.len = 0;
        add_label(&m, m.state_key, account->activity.state);
        const string_id function = add_scope_labels(&m, ledger, tasks, account->scope);
        const uint32_t labels = builder_label_set(b, m.labels.items, m.labels.len);
        tables_append_stack(tables, account->activity.stack, &m.stack);
        if (!m.stack.len)
            describe_missing_stack(&m, account->activity.state, function);
        fill_values(values, account->activity.column, account->nanos);
        const uint32_t hash = sample_hash(m.stack.items, m.stack.len, labels);
        samples[account - ledger->accounts.items] =
            builder_merge_hashed_sample(b, hash, m.stack.items, m.stack.len, labels, values);
    }
    vec_for_each (entry, &ledger->entries) {
        if (b->fault)
            break;
        fill_values(values, ledger->accounts.items[entry->account].activity.column, entry->nanos);
        builder_event(b, samples[entry->account], values, entry->begin, entry->end - entry->begin);
    }
    if (ledger->overflowed)
        b->fault = OVERFLOW_FAULT;
    vec_deinit(&m.labels);
    vec_deinit(&m.stack);
}
