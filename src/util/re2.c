#include "util/re2.h"

#include <ctype.h>
#include <strings.h>

#include "util/vec.h"

enum { MAX_REPEAT = 1000 };

/* What a repetition operator at this point would apply to. */
enum operand { NOTHING, CHARACTER, ASSERTION, GROUP, REPETITION };

struct translator {
    struct str rest;
    struct out *out;
    struct error *err;
    enum operand operand;
    size_t operand_at; /* where a CHARACTER or ASSERTION starts in the output */
    bool multiline;
    VEC(bool) open_groups; /* for each, what `multiline` was outside it */
};

static bool is_one_of(struct str text, size_t at, const char *set)
{
    return at < text.len && text.ptr[at] && strchr(set, text.ptr[at]);
}

static size_t skip_over(struct str text, size_t at, const char *set)
{
    while (is_one_of(text, at, set))
        at++;
    return at;
}

static void copy(struct translator *t, size_t count)
{
    out_str(t->out, str_take(t->rest, count));
    t->rest = str_drop(t->rest, count);
}

static bool copy_through(struct translator *t, struct str closer)
{
    const char *end = str_find(t->rest, closer);
    if (end)
        copy(t, (size_t)(end - t->rest.ptr) + closer.len);
    return end || fail(t->err, "missing %s", closer.ptr);
}

/* Writes the first character of `text` as a literal and returns the rest. */
static struct str quote_character(struct str text, struct out *out)
{
    const size_t length = utf8_sequence_length(text);
    if (length == 1 && ispunct((unsigned char)text.ptr[0]))
        out_char(out, '\\');
    /* An invalid byte in a subject is read as U+FFFD, so the same must happen here. */
    out_str(out, length ? str_take(text, length) : STR("\uFFFD"));
    return str_drop(text, MAX(length, 1));
}

void re2_quote(struct str text, struct out *out)
{
    while (text.len) {
        /* People read some of these patterns, so what is common in names goes without a backslash.
         */
        if (*text.ptr && strchr("_:/<>,-", *text.ptr)) {
            out_char(out, *text.ptr);
            text = str_drop(text, 1);
        } else {
            text = quote_character(text, out);
        }
    }
}

static void begin_operand(struct translator *t, enum operand operand)
{
    t->operand = operand;
    t->operand_at = t->out->len;
}

/* Go also takes the long names of Unicode's general categories, and PCRE2 only the short ones. */
static const struct {
    const char *name, *code;
} categories[] = {
    {"Letter", "L"},
    {"CasedLetter", "L&"},
    {"LC", "L&"},
    {"UppercaseLetter", "Lu"},
    {"LowercaseLetter", "Ll"},
    {"TitlecaseLetter", "Lt"},
    {"ModifierLetter", "Lm"},
    {"OtherLetter", "Lo"},
    {"Mark", "M"},
    {"CombiningMark", "M"},
    {"NonspacingMark", "Mn"},
    {"SpacingMark", "Mc"},
    {"EnclosingMark", "Me"},
    {"Number", "N"},
    {"DecimalNumber", "Nd"},
    {"digit", "Nd"},
    {"LetterNumber", "Nl"},
    {"OtherNumber", "No"},
    {"Punctuation", "P"},
    {"punct", "P"},
    {"ConnectorPunctuation", "Pc"},
    {"DashPunctuation", "Pd"},
    {"OpenPunctuation", "Ps"},
    {"ClosePunctuation", "Pe"},
    {"InitialPunctuation", "Pi"},
    {"FinalPunctuation", "Pf"},
    {"OtherPunctuation", "Po"},
    {"Symbol", "S"},
    {"MathSymbol", "Sm"},
    {"CurrencySymbol", "Sc"},
    {"ModifierSymbol", "Sk"},
    {"OtherSymbol", "So"},
    {"Separator", "Z"},
    {"SpaceSeparator", "Zs"},
    {"LineSeparator", "Zl"},
    {"ParagraphSeparator", "Zp"},
    {"Other", "C"},
    {"Control", "Cc"},
    {"cntrl", "Cc"},
    {"Format", "Cf"},
    {"Surrogate", "Cs"},
    {"PrivateUse", "Co"},
    {"Unassigned", "Cn"},
    {"Assigned", "^Cn"},
};

/* \p{NAME}, \P{NAME} or \p{^NAME}. Case, blanks, '_' and '-' in a name mean nothing. */
static bool translate_property(struct translator *t)
{
    const bool caret = is_one_of(t->rest, 3, "^");
    AUTO_OUT struct out name = {0};
    size_t end = 3 + caret;
    for (; end < t->rest.len && t->rest.ptr[end] != '}'; end++)
        out_write(&name, &t->rest.ptr[end], !is_one_of(t->rest, end, " _-"));
    for (size_t i = 0; end < t->rest.len && i < COUNT_OF(categories); i++) {
        if (strcasecmp(out_contents(&name).ptr, categories[i].name) == 0) {
            const bool negated = (t->rest.ptr[1] == 'P') != caret;
            out_printf(t->out, "\\%c{%s}", negated ? 'P' : 'p', categories[i].code);
            t->rest = str_drop(t->rest, end + 1);
            return true;
        }
    }
    return copy_through(t, STR("}"));
}

/* An escape that stands for a character or a set of them. */
static bool translate_escape(struct translator *t)
{
    const struct str rest = t->rest;
    if (rest.len < 2)
        return fail(t->err, "trailing backslash");
    const size_t octal_end = skip_over(str_take(rest, 4), 1, "01234567");
    if (rest.ptr[1] == '0' || octal_end > 2) {
        out_printf(t->out, "\\o{%.*s}", (int)octal_end - 1, rest.ptr + 1);
        t->rest = str_drop(rest, octal_end);
    } else if (str_consume(&t->rest, STR("\\v"))) {
        out_puts(t->out, "\\x0b");
    } else if (is_one_of(rest, 1, "pPx")) {
        if (is_one_of(rest, 2, "{"))
            return rest.ptr[1] == 'x' ? copy_through(t, STR("}")) : translate_property(t);
        if (rest.ptr[1] == 'x' && skip_over(rest, 2, "0123456789abcdefABCDEF") < 4)
            return fail(t->err, "\\x needs two hexadecimal digits");
        copy(t, rest.ptr[1] == 'x' ? 4 : 3);
    } else if (is_one_of(rest, 1, "afnrtdDsSwW") ||
               (isascii(rest.ptr[1]) && !isalnum(rest.ptr[1]))) {
        copy(t, 2);
    } else {
        return fail(t->err, "invalid escape %.2s", rest.ptr);
    }
    return true;
}

static bool translate_class_character(struct translator *t)
{
    if (is_one_of(t->rest, 0, "\\"))
        return translate_escape(t);
    t->rest = quote_character(t->rest, t->out);
    return true;
}

/* Every literal is quoted, so only a '-' that RE2 reads as a range is one to PCRE2. */
static bool translate_class(struct translator *t)
{
    copy(t, is_one_of(t->rest, 1, "^") ? 2 : 1);
    for (bool first = true; first || !is_one_of(t->rest, 0, "]"); first = false) {
        if (!t->rest.len)
            return fail(t->err, "missing ]");
        const size_t name_end = skip_over(t->rest, 2, "^abcdefghijklmnopqrstuvwxyz");
        if (str_starts_with(t->rest, STR("[:")) &&
            str_starts_with(str_drop(t->rest, name_end), STR(":]"))) {
            copy(t, name_end + 2);
            continue;
        }
        const bool is_set = t->rest.ptr[0] == '\\' && is_one_of(t->rest, 1, "dDsSwWpP");
        if (!translate_class_character(t))
            return false;
        if (!is_set && t->rest.len > 1 && t->rest.ptr[0] == '-' && t->rest.ptr[1] != ']') {
            copy(t, 1);
            if (!translate_class_character(t))
                return false;
        }
    }
    copy(t, 1);
    return true;
}

/* Nothing reads captures, so every group becomes a plain one. */
static bool translate_group_start(struct translator *t)
{
    static const char word[] = "_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    t->operand = NOTHING;
    size_t end = 0;
    if (is_one_of(t->rest, 1, "?")) {
        const size_t flags_end = skip_over(t->rest, 2, "imsU-");
        if (is_one_of(t->rest, flags_end, ":)")) {
            if (t->rest.ptr[flags_end] == ':')
                vec_push(&t->open_groups, t->multiline);
            const char *m = memrchr(t->rest.ptr, 'm', flags_end);
            if (m)
                t->multiline = !memchr(t->rest.ptr, '-', (size_t)(m - t->rest.ptr));
            copy(t, flags_end + 1);
            return true;
        }
        const size_t opener = is_one_of(t->rest, 2, "P") ? 3 : 2;
        end = skip_over(t->rest, opener + 1, word);
        if (!is_one_of(t->rest, opener, "<") || end == opener + 1 || !is_one_of(t->rest, end, ">"))
            return fail(t->err, "RE2 syntax has no %.*s", STR_ARG(str_take(t->rest, 3)));
    }
    out_puts(t->out, "(?:");
    t->rest = str_drop(t->rest, end + 1);
    vec_push(&t->open_groups, t->multiline);
    return true;
}

/* The length of the repetition operator that starts `text`, or 0. */
static size_t repetition_length(struct str text)
{
    if (text.ptr[0] != '{')
        return is_one_of(text, 0, "*+?") ? 1 : 0;
    size_t end = skip_over(text, 1, "0123456789");
    if (end > 1 && is_one_of(text, end, ","))
        end = skip_over(text, end + 1, "0123456789");
    return end > 1 && is_one_of(text, end, "}") ? end + 1 : 0;
}

static bool translate_repetition(struct translator *t, size_t length)
{
    if (t->operand == NOTHING || t->operand == REPETITION)
        return fail(t->err, "%c has nothing to repeat", t->rest.ptr[0]);
    struct str bounds = str_drop(str_take(t->rest, length - 1), 1), bound;
    for (int64_t count; str_next_field(&bounds, ',', &bound);)
        if (bound.len && (!str_to_int(bound, &count) || count > MAX_REPEAT))
            return fail(t->err, "a repeat count is above %d", MAX_REPEAT);

    /*
     * PCRE2 repeats an assertion only inside a group. And its DFA matcher keeps a state for each
     * length that "x+" has matched, but only one for "(?:x)+" or "x*".
     */
    const bool at_least_once =
        t->rest.ptr[0] == '+' || (length > 1 && t->rest.ptr[length - 2] == ',');
    if (t->operand == ASSERTION || (t->operand == CHARACTER && at_least_once)) {
        const size_t size = t->out->len - t->operand_at;
        out_extend(t->out, 3);
        char *operand = t->out->data + t->operand_at;
        memmove(operand + 3, operand, size);
        operand[0] = '(', operand[1] = '?', operand[2] = ':';
        out_char(t->out, ')');
    }
    copy(t, length + (is_one_of(t->rest, length, "?") ? 1 : 0));
    t->operand = REPETITION;
    return true;
}

static void translate_quoted(struct translator *t)
{
    while (t->rest.len && !str_consume(&t->rest, STR("\\E"))) {
        begin_operand(t, CHARACTER);
        t->rest = quote_character(t->rest, t->out);
    }
}

static bool translate_token(struct translator *t)
{
    const size_t repetition = repetition_length(t->rest);
    if (repetition)
        return translate_repetition(t, repetition);
    const char c = t->rest.ptr[0];
    if (c == '(')
        return translate_group_start(t);
    if (c == ')' && !t->open_groups.len)
        return fail(t->err, "unexpected )");
    if (c == ')')
        t->multiline = t->open_groups.items[--t->open_groups.len];
    if (c == ')' || c == '|') {
        t->operand = c == ')' ? GROUP : NOTHING;
        copy(t, 1);
    } else if (!t->multiline && str_consume(&t->rest, STR("$"))) {
        /* PCRE2's "$" also matches before a last line break. */
        begin_operand(t, ASSERTION);
        out_puts(t->out, "\\z");
    } else if (c == '^' || c == '$' || (c == '\\' && is_one_of(t->rest, 1, "AbBz"))) {
        begin_operand(t, ASSERTION);
        copy(t, c == '\\' ? 2 : 1);
    } else if (str_consume(&t->rest, STR("\\Q"))) {
        translate_quoted(t);
    } else {
        begin_operand(t, CHARACTER);
        if (c != '.')
            return c == '[' ? translate_class(t) : translate_class_character(t);
        copy(t, 1);
    }
    return true;
}

bool re2_to_pcre2(struct str pattern, struct out *out, struct error *err)
{
    struct translator t = {.rest = pattern, .out = out, .err = err};
    bool ok = true;
    while (ok && t.rest.len)
        ok = translate_token(&t);
    ok = ok && (!t.open_groups.len || fail(err, "missing )"));
    vec_deinit(&t.open_groups);
    return ok;
}
