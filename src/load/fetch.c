#include "load/fetch.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "load/remote_symbols.h"
#include "profile/write.h"
#include "util/os/tempfile.h"
#include "util/path.h"
#include "util/task.h"

enum {
    DEFAULT_TIMEOUT = 60,
    GO_CPU_SECONDS = 30, /* what Go and gperftools record for, unless told otherwise */
    GRACE_SECONDS = 5,   /* for a server to write what it has recorded */
    MAX_SECONDS = 1000000,
    MAX_NAME_STEM = 200,
};

bool is_remote(const char *name)
{
    return url_recognizes(name) && access(name, F_OK) != 0;
}

static const char *unless_empty(const char *text)
{
    return text && *text ? text : NULL;
}

/* Creates the directory and its parents, for their owner only. */
static bool make_directory(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    return (mkdir(path, 0700) == 0 || errno == EEXIST) && access(path, W_OK | X_OK) == 0;
}

static char *choose_directory(void)
{
    const char *chosen = unless_empty(getenv("PPROF_TMPDIR")), *home = unless_empty(getenv("HOME"));
    for (int choice = 0; choice < 2; choice++) {
        if (!(choice ? home : chosen))
            continue;
        char *path = choice ? path_join(str_of(home), STR("pprof")) : mem_strdup(chosen);
        if (make_directory(path))
            return path;
        tell("cannot save profiles in %s: %s", path, strerror(errno));
        free(path);
    }
    return mem_strdup(tempfile_directory());
}

/* The server chose this text, so only what is harmless in a file name is kept. */
static void out_name_part(struct out *name, struct str part)
{
    if (!part.len || name->len + part.len > MAX_NAME_STEM)
        return;
    for (size_t i = 0; i < part.len; i++)
        out_char(name,
                 *(isalnum((unsigned char)part.ptr[i]) || part.ptr[i] == '-' || part.ptr[i] == '.'
                       ? &part.ptr[i]
                       : "_"));
    out_char(name, '.');
}

/* Creates the first of pprof.PROGRAM.TYPES.001.pb.gz and so on that is free, or gives NULL. */
static char *claim_name(const char *directory, const struct profile *profile, struct error *err)
{
    AUTO_OUT struct out stem = {0};
    out_puts(&stem, "pprof.");
    const struct str program = profile_string(profile, profile->mappings.items[0].file);
    out_name_part(&stem, program.len ? path_base(program) : program);
    vec_for_each (column, &profile->columns)
        out_name_part(&stem, profile_string(profile, column->type));
    for (unsigned number = 1;; number++) {
        char *path = mem_printf("%s/%s%03u.pb.gz", directory, out_contents(&stem).ptr, number);
        const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), cause = errno;
        if (fd >= 0) {
            close(fd);
            return path;
        }
        free(path);
        if (cause != EEXIST) {
            error_set(err, "%s: %s", directory, strerror(cause));
            return NULL;
        }
    }
}

static bool save(const struct profile *profile, struct error *err)
{
    AUTO_FREE char *directory = choose_directory();
    CLEANUP(tempfile_remove) struct tempfile draft;
    if (!tempfile_create(&draft, directory, ".pprof", "", err))
        return false;
    AUTO_OUT struct out out;
    out_init_fd(&out, draft.fd);
    if (!profile_write(profile, 1, &out, err) || !out_flush(&out, err))
        return false;
    AUTO_FREE char *path = claim_name(directory, profile, err);
    if (!path)
        return false;
    if (!tempfile_rename(&draft, path, err)) {
        unlink(path);
        return false;
    }
    tell("Saved profile in %s", path);
    return true;
}

static void choose_times(struct http_request *request, const struct load_options *options)
{
    const int64_t stated = url_seconds(&request->url), asked = MIN(stated, MAX_SECONDS);
    const bool is_cpu = str_ends_with(request->url.path, STR("/pprof/profile"));
    request->expected_seconds = asked ? asked : is_cpu ? GO_CPU_SECONDS : 0;
    request->timeout_seconds = options->timeout > 0 ? MIN(options->timeout, MAX_SECONDS)
                               : asked              ? asked + asked / 2
                                                    : DEFAULT_TIMEOUT;
    request->timeout_seconds += request->expected_seconds ? GRACE_SECONDS : 0;
}

/* The binaries here go first, since they also give lines and inlining. */
static bool name_addresses(struct profile *profile, const struct http_request *origin,
                           const struct symbol_options *symbols, struct error *err)
{
    struct symbol_options quietly = *symbols;
    quietly.quiet = true;
    if (!symbols_locate(profile, symbols, err))
        return false;
    symbols_resolve(profile, 1, &quietly);
    if (symbols->mode.enabled && symbols->mode.remote &&
        !remote_symbols_resolve(profile, origin, err))
        warning("%s", err->message);
    return true;
}

/* With no path, the sample type that was asked for says which of Go's profiles is meant. */
static bool choose_path(struct url *url, const char *sample_type, struct error *err)
{
    const struct str type = str_of(sample_type);
    if (url->path.len)
        return true;
    if (str_is(type, "contentions") || str_is(type, "delay"))
        return fail(err,
                    "two of Go's profiles have %s; add /debug/pprof/mutex or /debug/pprof/block to "
                    "the address",
                    sample_type);
    const bool is_heap = str_ends_with(type, STR("space")) || str_ends_with(type, STR("objects"));
    url->path = is_heap                        ? STR("/debug/pprof/heap")
                : str_is(type, "goroutine")    ? STR("/debug/pprof/goroutine")
                : str_is(type, "threadcreate") ? STR("/debug/pprof/threadcreate")
                                               : STR("/debug/pprof/profile");
    return true;
}

/* Any message from here may quote the server, and a server may echo what it was sent. */
static bool receive(const struct http_request *request, struct input_options how,
                    const struct symbol_options *symbols, struct profile *profile,
                    struct error *err)
{
    struct task receiving = {0};
    task_enter(&receiving);
    struct source *reply = http_open(request, err);
    const bool ok = reply && input_read(reply, how, profile, err) &&
                    name_addresses(profile, request, symbols, err);
    task_leave(&receiving);
    if (!ok)
        url_scrub(&request->url, err->message);
    vec_for_each (text, &receiving.warnings)
        url_scrub(&request->url, *text);
    warnings_repeat(&receiving.warnings, NULL);
    string_list_deinit(&receiving.warnings);
    return ok;
}

bool fetch_profile(const char *name, const struct load_plan *plan, struct input_options how,
                   const struct symbol_options *symbols, struct profile *profile, struct error *err)
{
    const struct load_options *options = plan->options;
    struct http_request request = {.tls_cert = unless_empty(options->tls_cert),
                                   .tls_key = unless_empty(options->tls_key),
                                   .tls_ca = unless_empty(options->tls_ca)};
    if (!request.tls_cert != !request.tls_key)
        return fail(err, "-tls_cert and -tls_key go together");
    if (!url_parse(name, &request.url, err) || !choose_path(&request.url, plan->sample_type, err))
        return false;
    AUTO_FREE char *query =
        options->seconds > 0 ? url_query_with_seconds(&request.url, options->seconds) : NULL;
    if (query)
        request.url.query = str_of(query);
    choose_times(&request, options);

    AUTO_FREE char *text = url_text(&request.url), *shown = url_shown(text);
    tell("Fetching profile over HTTP from %s", shown);
    if (!receive(&request, how, symbols, profile, err))
        return false;
    /* It may have taken minutes to record, so a failure to save does not cost the report. */
    if (!options->watch && !save(profile, err))
        tell("could not save the profile: %s", err->message);
    return true;
}
