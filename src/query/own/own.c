/*
 * A function is the program's unless something speaks against it: the place of its source, its
 * name, or its binary. A few facts about the whole profile settle what a name alone cannot.
 */
#include "query/own/own.h"

#include "query/own/evidence.h"
#include "util/pattern.h"

struct file_facts {
    bool known, foreign;
    enum language language;
};

struct judge {
    const struct profile *profile;
    struct file_facts *files; /* by string id */
    struct str go_root;       /* the folder of Go's standard library, or empty */
    struct str home;          /* the module or crate of `main`, if it was built from a cache */
    bool has_jvm;             /* native code is then the runtime's */
    bool has_sources;         /* of Go or scripts: a function without a file is then built in */
};

static bool lies_in(struct str file, struct str folder)
{
    return folder.len && str_starts_with(file, folder);
}

static struct file_facts examine(const struct judge *j, struct str file)
{
    const bool foreign =
        !lies_in(file, j->home) && (lies_in(file, j->go_root) || file_is_foreign(file));
    return (struct file_facts){true, foreign, file_language(file)};
}

static struct file_facts facts_of(const struct judge *j, const struct function *function)
{
    const struct profile *p = j->profile;
    if (!function->file)
        return examine(j, file_within_name(profile_string(p, function->name)));
    struct file_facts *facts = &j->files[function->file];
    if (!facts->known)
        *facts = examine(j, profile_string(p, function->file));
    return *facts;
}

/* `go install` and `cargo install` build a program in the cache that holds its dependencies. */
static struct str home_of(struct str name, struct str file)
{
    const char *from = str_starts_with(name, STR("main."))  ? str_find(file, STR("@v"))
                       : str_ends_with(name, STR("::main")) ? str_find(file, STR("/src/main.rs"))
                                                            : NULL;
    const char *slash = from ? memchr(from, '/', (size_t)(str_end(file) - from)) : NULL;
    return slash ? str_between(file.ptr, slash + 1) : STR("");
}

static void survey(struct judge *j)
{
    const struct profile *p = j->profile;
    vec_for_each (function, &p->functions) {
        const struct str name = profile_string(p, function->name),
                         file = profile_string(p, function->file);
        const char *root = !j->go_root.len && str_starts_with(name, STR("runtime."))
                               ? str_find(file, STR("/src/runtime/"))
                               : NULL;
        if (root)
            j->go_root = str_between(file.ptr, root + strlen("/src/"));
        if (!j->home.len)
            j->home = home_of(name, file);
    }
    vec_for_each (function, &p->functions) {
        const enum language language = facts_of(j, function).language;
        j->has_sources |= language == LANGUAGE_SCRIPT || language == LANGUAGE_GO;
        j->has_jvm |= language == LANGUAGE_JVM ||
                      (!function->file && name_is_jvm(profile_string(p, function->name)));
    }
}

/* On the JVM a method's name has its class, and the native code's has at most a C++ scope. */
static bool is_method(struct str name)
{
    if (str_starts_with(name, STR("lib")) && str_find(name, STR(".so")))
        return false;
    return memchr(name.ptr, '/', name.len) || str_find(name, STR(";::")) ||
           (memchr(name.ptr, '.', name.len) && !str_find(name, STR("::")));
}

/* Such as "[unknown]", "(garbage collector)", "<no-symbol>" and "0x7f3a". */
static bool is_placeholder(struct str name)
{
    return !name.len || name.ptr[0] == '[' || str_starts_with(name, STR("0x")) ||
           str_ends_with(name, STR("_[k]")) || str_find(name, STR("<no-symbol>")) ||
           str_is(name, "<unknown>") || str_is(name, "Unknown") ||
           (name.ptr[0] == '(' && !str_starts_with(name, STR("(anonymous")));
}

static enum owner judge_function(const struct judge *j, const struct function *function)
{
    const struct str name = profile_string(j->profile, function->name),
                     file = profile_string(j->profile, function->file);
    const struct file_facts facts = facts_of(j, function);
    enum language language = facts.language;
    /* A benchmark is the code that was asked about, also in the standard library. */
    if (str_ends_with(file, STR("_test.go")))
        return OWNER_PROGRAM;
    if (facts.foreign || str_is(name, "?"))
        return OWNER_OTHER;
    if (language == LANGUAGE_UNKNOWN) {
        if (is_placeholder(name) || (j->has_jvm ? !is_method(name) : j->has_sources))
            return OWNER_OTHER;
        language = j->has_jvm ? LANGUAGE_JVM : language;
    }
    const bool has_path = language != LANGUAGE_UNKNOWN && language != LANGUAGE_JVM;
    if (name_is_standard(name, file, language) || (!has_path && name_is_well_known(name, language)))
        return OWNER_OTHER;
    return language == LANGUAGE_UNKNOWN || language == LANGUAGE_NATIVE ? OWNER_OF_BINARY
                                                                       : OWNER_PROGRAM;
}

/* An execution trace names the function of a goroutine whose stack it lacks, but gives no file. */
static void adopt_namesakes(struct ownership *ownership, const struct judge *j)
{
    const struct profile *p = j->profile;
    AUTO_FREE bool *is_own_name = mem_zeroed(pool_size(&p->strings), sizeof *is_own_name);
    for (size_t i = 0; i < p->functions.len; i++)
        if (ownership->functions[i] == OWNER_PROGRAM &&
            facts_of(j, &p->functions.items[i]).language == LANGUAGE_GO)
            is_own_name[p->functions.items[i].name] = true;
    for (size_t i = 0; i < p->functions.len; i++)
        if (!p->functions.items[i].file && is_own_name[p->functions.items[i].name])
            ownership->functions[i] = OWNER_PROGRAM;
}

static void judge_by_evidence(struct ownership *ownership, const struct profile *p)
{
    AUTO_FREE struct file_facts *files = mem_zeroed(pool_size(&p->strings), sizeof *files);
    struct judge judge = {p, files};
    survey(&judge);
    for (size_t i = 0; i < p->functions.len; i++)
        ownership->functions[i] = (uint8_t)judge_function(&judge, &p->functions.items[i]);
    adopt_namesakes(ownership, &judge);
    for (size_t i = 0; i < p->mappings.len; i++)
        ownership->mappings[i] = !binary_is_foreign(profile_string(p, p->mappings.items[i].file));
    ownership->unmapped = true;
}

bool ownership_init(struct ownership *ownership, const struct profile *profile, const char *own,
                    struct error *err)
{
    *ownership = (struct ownership){mem_alloc(profile->functions.len, sizeof(uint8_t)),
                                    mem_alloc(profile->mappings.len, sizeof(bool))};
    if (!own || strcmp(own, OWN_BY_EVIDENCE) == 0) {
        judge_by_evidence(ownership, profile);
        return true;
    }
    AUTO_PATTERN struct pattern *pattern = pattern_create(str_of(own), &profile->strings, err);
    if (!pattern)
        return fail_within(err, "own");
    for (size_t i = 0; i < profile->functions.len; i++) {
        const struct function *function = &profile->functions.items[i];
        const bool matches = pattern_matches_id(pattern, function->name) ||
                             pattern_matches_id(pattern, function->file);
        ownership->functions[i] = matches ? OWNER_PROGRAM : OWNER_OF_BINARY;
    }
    for (size_t i = 0; i < profile->mappings.len; i++) {
        const string_id file = profile->mappings.items[i].file;
        ownership->mappings[i] = file && pattern_matches_id(pattern, file);
    }
    return true;
}

void ownership_deinit(struct ownership *ownership)
{
    free(ownership->functions);
    free(ownership->mappings);
    *ownership = (struct ownership){0};
}
