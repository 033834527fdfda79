/*
 * PCRE2's backtracking matcher is the fast one, but some patterns take it exponential time. It gets
 * a small budget on short subjects; beyond that the DFA matcher, which never backtracks, decides.
 */
#include "util/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "util/re2.h"

enum {
    BACKTRACK_BUDGET = 10000,
    BACKTRACK_MAX_SUBJECT = 2048,
    /* After this many subjects have spent the whole budget, it is no longer worth offering. */
    BACKTRACK_MAX_FAILURES = 16,
};

enum verdict { UNTRIED, MATCHES, DIFFERS };

struct pattern {
    pcre2_code *backtracking, *automaton;
    pcre2_match_data *match;
    pcre2_match_context *budget;
    unsigned budget_failures;
    VEC(int) workspace;
    struct out repaired;
    const struct pool *strings;
    VEC(uint8_t) verdicts; /* by string id */
};

static bool occurs_in(const struct pool *strings, struct str text)
{
    for (string_id id = 0; strings && id < pool_size(strings); id++)
        if (str_find(pool_get(strings, id), text))
            return true;
    return false;
}

/* Translates `text` as RE2, or else as a pasted name, which may be anchored. */
static bool translate_whole(struct str text, const struct pool *strings, struct out *out,
                            struct error *err)
{
    const size_t start = out->len;
    if (re2_to_pcre2(text, out, err))
        return true;
    out->len = start;
    const bool at_start = str_consume(&text, STR("^"));
    const bool at_end = str_ends_with(text, STR("$"));
    text.len -= at_end;
    if (!occurs_in(strings, text))
        return false;
    out_puts(out, at_start ? "^" : "");
    re2_quote(text, out);
    out_puts(out, at_end ? "$" : "");
    return true;
}

static bool translate_alternatives(struct str text, const struct pool *strings, struct out *out)
{
    struct error ignored;
    for (struct str part; str_next_field(&text, '|', &part);) {
        if (!translate_whole(part, strings, out, &ignored))
            return false;
        out_puts(out, text.ptr ? "|" : "");
    }
    return true;
}

static bool add_alternative(struct str text, const struct pool *strings, struct out *out,
                            struct error *err)
{
    out_puts(out, out->len ? "|(?:" : "(?:");
    if (!translate_whole(text, strings, out, err) && !translate_alternatives(text, strings, out))
        return fail_within(err, "bad pattern '%.*s'", STR_ARG(text));
    out_char(out, ')');
    return true;
}

static pcre2_code *compile(struct str source, uint32_t options, struct error *err)
{
    int code;
    PCRE2_SIZE offset;
    pcre2_code *compiled =
        pcre2_compile((PCRE2_SPTR)source.ptr, source.len,
                      options | PCRE2_UTF | PCRE2_ALT_CIRCUMFLEX, &code, &offset, NULL);
    if (!compiled)
        pcre2_get_error_message(code, (PCRE2_UCHAR *)err->message, sizeof err->message);
    return compiled;
}

static struct pattern *create(struct str source, struct str shown, const struct pool *strings,
                              struct error *err)
{
    struct pattern *pattern = mem_zeroed(1, sizeof *pattern);
    pattern->strings = strings;
    /* The prefix makes the DFA try every starting point in one pass. */
    AUTO_OUT struct out one_pass = {0};
    out_puts(&one_pass, "(?s:.*)(?:");
    out_str(&one_pass, source);
    out_char(&one_pass, ')');
    if (!(pattern->backtracking = compile(source, 0, err)) ||
        !(pattern->automaton =
              compile(out_contents(&one_pass), PCRE2_ANCHORED | PCRE2_NO_AUTO_POSSESS, err))) {
        error_prefix(err, "bad pattern '%.*s'", STR_ARG(shown));
        pattern_destroy(&pattern);
        return NULL;
    }
    /* Where there is no JIT, the interpreter gives the same answers. */
    (void)pcre2_jit_compile(pattern->backtracking, PCRE2_JIT_COMPLETE);
    pattern->match = pcre2_match_data_create(1, NULL);
    pattern->budget = pcre2_match_context_create(NULL);
    if (!pattern->match || !pattern->budget)
        out_of_memory();
    pcre2_set_match_limit(pattern->budget, BACKTRACK_BUDGET);
    return pattern;
}

struct pattern *pattern_create(struct str text, const struct pool *strings, struct error *err)
{
    AUTO_OUT struct out source = {0};
    if (!add_alternative(text, strings, &source, err))
        return NULL;
    return create(out_contents(&source), text, strings, err);
}

bool pattern_create_any(struct pattern **pattern, const string_list *texts,
                        const struct pool *strings, struct error *err)
{
    *pattern = NULL;
    AUTO_OUT struct out source = {0}, shown = {0};
    vec_for_each (text, texts) {
        if (!add_alternative(str_of(*text), strings, &source, err))
            return false;
        out_printf(&shown, "%s%s", shown.len ? "|" : "", *text);
    }
    if (texts->len)
        *pattern = create(out_contents(&source), out_contents(&shown), strings, err);
    return *pattern || !texts->len;
}

void pattern_destroy(struct pattern **pattern)
{
    struct pattern *p = *pattern;
    if (!p)
        return;
    pcre2_code_free(p->backtracking);
    pcre2_code_free(p->automaton);
    pcre2_match_data_free(p->match);
    pcre2_match_context_free(p->budget);
    vec_deinit(&p->workspace);
    vec_deinit(&p->verdicts);
    out_deinit(&p->repaired);
    free(p);
    *pattern = NULL;
}

static bool is_ascii(struct str text)
{
    uint64_t all_bits = 0;
    size_t at = 0;
    for (; at + 8 <= text.len; at += 8)
        all_bits |= load_le64(text.ptr + at);
    if (at)
        all_bits |= load_le64(str_end(text) - 8);
    else
        for (; at < text.len; at++)
            all_bits |= (uint8_t)text.ptr[at];
    return !(all_bits & 0x8080808080808080U);
}

/* The subject with U+FFFD for each invalid byte, which is how RE2 reads one. */
static struct str valid_utf8(struct str subject, struct out *scratch)
{
    if (is_ascii(subject))
        return subject;
    out_clear(scratch);
    while (subject.len) {
        const size_t length = utf8_sequence_length(subject);
        out_str(scratch, length ? str_take(subject, length) : STR("\uFFFD"));
        subject = str_drop(subject, MAX(length, 1));
    }
    return out_contents(scratch);
}

static bool run_automaton(struct pattern *p, struct str subject)
{
    for (size_t size = 1024;; size = p->workspace.cap * 2) {
        vec_reserve(&p->workspace, size);
        const int result = pcre2_dfa_match(p->automaton, (PCRE2_SPTR)subject.ptr, subject.len, 0,
                                           PCRE2_NO_UTF_CHECK | PCRE2_DFA_SHORTEST, p->match, NULL,
                                           p->workspace.items, p->workspace.cap);
        if (result >= PCRE2_ERROR_NOMATCH)
            return result >= 0;
        /* The translation leaves nothing that the DFA cannot run, so only memory can be short. */
        if (result != PCRE2_ERROR_DFA_WSSIZE)
            out_of_memory();
    }
}

bool pattern_matches(struct pattern *p, struct str subject)
{
    subject = valid_utf8(subject, &p->repaired);
    if (subject.len <= BACKTRACK_MAX_SUBJECT && p->budget_failures < BACKTRACK_MAX_FAILURES) {
        const int result = pcre2_match(p->backtracking, (PCRE2_SPTR)subject.ptr, subject.len, 0,
                                       PCRE2_NO_UTF_CHECK, p->match, p->budget);
        if (result >= PCRE2_ERROR_NOMATCH)
            return result >= 0;
        p->budget_failures++;
    }
    return run_automaton(p, subject);
}

bool pattern_matches_id(struct pattern *p, string_id id)
{
    if (id >= p->verdicts.len) {
        const size_t added = pool_size(p->strings) - p->verdicts.len;
        memset(vec_extend(&p->verdicts, added), UNTRIED, added);
    }
    uint8_t *verdict = &p->verdicts.items[id];
    if (*verdict == UNTRIED)
        *verdict = pattern_matches(p, pool_get(p->strings, id)) ? MATCHES : DIFFERS;
    return *verdict == MATCHES;
}
