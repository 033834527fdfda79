#include "web/site.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

#include "page/code.h"
#include "page/data.h"
#include "page/page.h"
#include "page/timeline.h"
#include "util/os/tempfile.h"
#include "util/task.h"

#define JSON "application/json"
#define TEXT "text/plain; charset=utf-8"
#define HTML "text/html; charset=utf-8"
#define SVG "image/svg+xml"

/* A frame under a pixel wide on a large screen is left until a zoom asks for it. */
#define THINNEST_SHARE (1.0 / 2500)
enum { VIEW_BRANCHES = 50000, VIEW_ROWS = 2000, PEEK_ROWS = 50, VIEW_CALLS = 50000 };

struct view_request {
    struct page_source *source;
    const struct parameters *parameters;
    const bool *chosen; /* flags the nodes that "p" or "q" matches; NULL if there is neither */
    const struct search *search; /* that of "q", or NULL */
};

/* The answer comes from one of `nodes`, `members` and `report`. */
struct route {
    const char *path, *type;
    void (*nodes)(struct view_request request);
    bool (*members)(const struct report *report, struct json *json, struct error *err);
    const char *report;
    enum data_format format; /* of the report */
    bool needs_pattern;
    const char *file_name;
};

static void write_function(struct view_request request)
{
    page_write_function(request.source, request.chosen);
}

static void write_search(struct view_request request)
{
    if (request.search)
        page_write_search(request.source, request.search);
}

static void write_trees(struct view_request request)
{
    const struct parameters *parameters = request.parameters;
    const bool *pivots = request.chosen;
    const struct tree_params tree = {!pivots && parameters->options.inverted, pivots,
                                     THINNEST_SHARE, .zoom = parameters->zoom.items,
                                     .zoom_depth = (uint32_t)parameters->zoom.len};
    page_write_tree(request.source, "tree", tree, VIEW_BRANCHES);
    if (pivots)
        page_write_tree(request.source, "callers",
                        (struct tree_params){true, pivots, .least_share = THINNEST_SHARE},
                        VIEW_BRANCHES);
}

static void write_calls(struct view_request request)
{
    write_function(request);
    page_write_calls(request.source, request.chosen, PEEK_ROWS, VIEW_CALLS);
}

static void write_table(struct view_request request)
{
    const int64_t asked = request.parameters->options.nodecount;
    page_write_top(request.source, request.chosen, (size_t)MAX(asked, VIEW_ROWS));
}

static const struct route routes[] = {
    {"/api/scale", JSON, .nodes = write_function},
    {"/api/search", JSON, .nodes = write_search},
    {"/api/flame", JSON, .nodes = write_trees},
    {"/api/calls", JSON, .nodes = write_calls},
    {"/api/top", JSON, .nodes = write_table},
    {"/api/graph", SVG, .report = "svg"},
    {"/api/source", JSON, .members = code_write_source, .needs_pattern = true},
    {"/api/disasm", JSON, .members = code_write_assembly, .needs_pattern = true},
    {"/api/timeline", JSON, .members = timeline_write},
    {"/api/tags", JSON, .report = "tags", .format = FORMAT_JSON},
    {"/api/compare", JSON, .report = "compare", .format = FORMAT_JSON},
    {"/api/summary", JSON, .report = "summary", .format = FORMAT_JSON},
    {"/api/trend", JSON, .report = "trend", .format = FORMAT_JSON},
    {"/api/breakdown", JSON, .report = "breakdown", .format = FORMAT_JSON, .needs_pattern = true},
    {"/download", "application/octet-stream", .report = "proto", .file_name = "profile.pb.gz"},
    {"/download/svg", SVG, .report = "flamegraph", .file_name = "flamegraph.svg"},
    {"/download/html", HTML, .report = "html", .file_name = "profile.html"},
    {"/download/folded", TEXT, .report = "folded", .file_name = "profile.folded"},
};

/* The page tells these apart itself. Those up to "/disasm" are also pprof's. */
static const char *const pages[] = {
    "",      "/",        "/flamegraph", "/flamegraph2", "/flamegraphold",
    "/top",  "/graph",   "/peek",       "/source",      "/disasm",
    "/tags", "/compare", "/trend",      "/breakdown",   "/summary"};

void response_deinit(struct response *response)
{
    free(response->policy);
    if (response->body.streaming)
        close(response->body.fd);
    out_deinit(&response->body);
}

void response_refuse(struct response *response, enum http_status status, const char *reason)
{
    response_deinit(response);
    *response = (struct response){.status = status, .type = TEXT};
    out_text(&response->body, str_of(reason));
    out_char(&response->body, '\n');
}

static bool write_nodes(const struct route *route, const struct parameters *parameters,
                        struct page_source *source, struct error *err)
{
    struct nodes *nodes = &source->nodes;
    struct view_request request = {source, .parameters = parameters};
    AUTO_FREE bool *matching = NULL;
    AUTO_SEARCH struct search search = {0};
    if (parameters->pattern) {
        AUTO_PATTERN struct pattern *pattern =
            pattern_create(str_of(parameters->pattern), &nodes->strings, err);
        if (!pattern)
            return false;
        request.chosen = matching = mem_alloc(nodes->list.len, sizeof *matching);
        for (uint32_t node = 0; node < nodes->list.len; node++)
            matching[node] = pattern_matches(pattern, nodes_label(nodes, node));
    } else if (parameters->search) {
        search_init(&search, nodes, str_of(parameters->search));
        request.chosen = search.found;
        request.search = &search;
    }
    route->nodes(request);
    CLEANUP(pool_deinit) struct pool texts;
    pool_init(&texts);
    name_list_write(&source->names, &texts, source->json);
    name_list_write_texts(&texts, source->json);
    return true;
}

static bool answer_view(const struct dataset *data, const struct route *route,
                        const struct parameters *parameters, struct out *out, struct error *err)
{
    AUTO_REPORT struct report report = {data, &parameters->options, parameters->pattern};
    if (!report_open_view(&report, err))
        return false;
    struct json json = {.out = out};
    AUTO_PAGE_SOURCE struct page_source source;
    page_source_init(&source, &report, &json);
    json_open(&json, NULL, '{');
    page_write_scale(&source);
    if (!(route->members ? route->members(&report, &json, err)
                         : write_nodes(route, parameters, &source, err)))
        return false;
    json_close(&json, '}');
    return task_check(err);
}

/*
 * A report has no bound on its size, and a slow client would keep all of it in memory. Memory still
 * serves where no file can be made, as in a read-only container.
 */
static void spool_to_file(struct out *out)
{
    CLEANUP(tempfile_remove) struct tempfile file = {0};
    struct error ignored;
    if (!tempfile_create(&file, tempfile_directory(), "cprof-", "", &ignored))
        return;
    const int fd = fcntl(file.fd, F_DUPFD_CLOEXEC, 0);
    if (fd >= 0)
        out_init_fd(out, fd);
}

static bool answer_report(const struct dataset *data, const struct route *route,
                          const struct parameters *parameters, struct out *out, struct error *err)
{
    struct options options = parameters->options;
    options.format = route->format;
    struct request request = {report_find(str_of(route->report)), parameters->pattern, data,
                              .options = &options};
    if (request.kind->compares && !data->base.runs.len)
        return fail(err, "there is nothing to compare with; start cprof with -diff_base");
    if (!request.kind->compares)
        options.fail_if = (string_list){0};
    spool_to_file(out);
    return report_write(&request, out, err) &&
           (out_flush(out, err) || fail_within(err, "%s", tempfile_directory()));
}

static void make_token(char token[static TOKEN_SIZE])
{
    uint64_t random[2];
    if (getentropy(random, sizeof random) != 0)
        abort(); /* so small a request cannot fail */
    snprintf(token, TOKEN_SIZE, "%016jx%016jx", (uintmax_t)random[0], (uintmax_t)random[1]);
}

void site_init(struct site *site, struct feed *feed)
{
    site->feed = feed;
    make_token(site->instance);
}

/* What the page starts from and, under a watch, asks for again and again. */
static void write_outline(const struct site *site, const struct edition *edition, struct out *out)
{
    struct json json = {.out = out};
    json_open(&json, NULL, '{');
    page_write_about(&json, edition->data, site->feed->options);
    json_string(&json, "instance", str_of(site->instance));
    if (edition->round) {
        struct error problem;
        json_open(&json, "live", '{');
        json_int(&json, "round", edition->round->number);
        json_bool(&json, "goesOn", feed_status(site->feed, edition, &problem));
        json_string(&json, "problem", str_of(problem.message));
        json_close(&json, '}');
    }
    json_close(&json, '}');
}

static void answer_page(const struct site *site, const struct edition *edition,
                        struct response *response)
{
    char nonce[TOKEN_SIZE];
    make_token(nonce);
    AUTO_OUT struct out data = {0};
    write_outline(site, edition, &data);
    *response = (struct response){HTTP_OK, HTML, .policy = page_policy(nonce)};
    page_write(&response->body, profile_title(edition->data), out_contents(&data), nonce);
}

static void answer_route(const struct dataset *data, const struct route *route,
                         const struct parameters *parameters, struct response *response)
{
    *response = (struct response){HTTP_OK, route->type, .file_name = route->file_name};
    struct error err;
    if (route->needs_pattern && !parameters->pattern)
        response_refuse(response, HTTP_BAD_REQUEST, "p: say what to show");
    else if (!(route->report ? answer_report : answer_view)(data, route, parameters,
                                                            &response->body, &err))
        response_refuse(response, HTTP_BAD_REQUEST, err.message);
}

bool site_is_page(struct str path)
{
    str_consume(&path, STR("/ui"));
    for (size_t i = 0; i < COUNT_OF(pages); i++)
        if (str_is(path, pages[i]))
            return true;
    return false;
}

void site_answer(const struct site *site, struct str path, const struct parameters *parameters,
                 struct response *response)
{
    const bool is_page = site_is_page(path);
    AUTO_EDITION struct edition *edition = feed_read(site->feed, is_page ? 0 : parameters->round);
    if (is_page) {
        answer_page(site, edition, response);
        return;
    }
    str_consume(&path, STR("/ui"));
    if (str_is(path, "/api/live")) {
        *response = (struct response){HTTP_OK, .type = JSON};
        write_outline(site, edition, &response->body);
        return;
    }
    for (const struct route *route = routes; route < routes + COUNT_OF(routes); route++) {
        if (!str_is(path, route->path))
            continue;
        answer_route(edition->data, route, parameters, response);
        response->round = parameters->round ? edition_number(edition) : 0;
        return;
    }
    response_refuse(response, HTTP_NOT_FOUND, "no such page");
}
