/* Patterns mean what they mean to RE2, in both of PCRE2's matchers. */
#include "check.h"
#include "util/out.h"
#include "util/pattern.h"

static const struct example {
    const char *pattern, *matches, *differs;
} examples[] = {
    {"a$", "ba", "a\n"},
    {"(?m)a$", "a\nb", "ab"},
    {"(?m:x)|(?m)(?-m)a$", "a", "a\n"},
    {"^.$", "\xc3\xa9", "ab"},
    {"^a.b$", "a\377b", "a\377\376b"},
    {"^[\\w-.]+$", "a-b.c", "a b"},
    {"^[+-\\-]$", ",", "."},
    {"^[]a]$", "]", "b"},
    {"^[:a]$", ":", "b"},
    {"^[[:digit:]x]$", "7", ":"},
    {"^a{,2}$", "a{,2}", "aa"},
    {"^a{2,}$", "aaa", "a"},
    {"^(ab){1,2}?$", "abab", "ababab"},
    {"(?i)\xc3\x89t", "\xc3\xa9T", "et"},
    {"^(?P<x>a)(?<y>b)$", "ab", "a"},
    {"^\\Qa.\\E+$", "a..", "ab"},
    {"\\bfoo\\b", "a foo", "afoo"},
    {"^*a", "ba", "b"},
    {"^\\101\\x42\\x{43}\\v$", "ABC\v", "ABC\n"},
    {"^\\pL\\p{Greek}$", "a\xce\xb1", "aa"},
    {"^a|b$|", "", NULL},
    {"(a+)+$", "aaa", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab"},
    {"^(a|aa)*c|b$", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab", "aaa"},
};

static const char *const rejected[] = {
    "(*F)", "a(*ACCEPT)", "a++", "a**", "(?=a)",   "(?<!a)b", "(a)\\1",    "(?>a)", "a)|(b",  "(",
    "[a",   "\\",         "\\K", "*a",  "a{1001}", "[z-a]",   "\\p{Nope}", "(?R)",  "a{3,2}",
};

/* Pads the subject until it is too long for the backtracking matcher. */
static bool automaton_matches(const char *text, const char *subject)
{
    AUTO_OUT struct out padded = {0};
    out_repeat(&padded, '#', 3000);
    out_printf(&padded, "%s", subject);
    AUTO_FREE char *shifted =
        text[0] == '^' && text[1] != '*' ? mem_printf("^#*%s", text + 1) : mem_strdup(text);
    struct error err;
    AUTO_PATTERN struct pattern *pattern = pattern_create(str_of(shifted), NULL, &err);
    CHECK(pattern, "%s", err.message);
    return pattern_matches(pattern, out_contents(&padded));
}

int main(void)
{
    struct error err;
    for (const struct example *e = examples; e < examples + COUNT_OF(examples); e++) {
        AUTO_PATTERN struct pattern *pattern = pattern_create(str_of(e->pattern), NULL, &err);
        CHECK(pattern, "%s", err.message);
        CHECK(pattern_matches(pattern, str_of(e->matches)) &&
                  automaton_matches(e->pattern, e->matches),
              "%s", e->pattern);
        CHECK(!e->differs || (!pattern_matches(pattern, str_of(e->differs)) &&
                              !automaton_matches(e->pattern, e->differs)),
              "%s", e->pattern);
    }
    for (size_t i = 0; i < COUNT_OF(rejected); i++)
        CHECK(!pattern_create(str_of(rejected[i]), NULL, &err), "%s", rejected[i]);
    return 0;
}
