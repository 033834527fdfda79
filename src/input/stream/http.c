#include "input/stream/http.h"

/* Its type checks are macros, which would keep the functions from being called by pointer. */
#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "config.h"
#include "util/os/dynlib.h"
#include "util/out.h"
#include "util/task.h"

#undef curl_easy_setopt
#undef curl_easy_getinfo
#define CURL_FUNCTIONS(F)                                                                          \
    F(curl_global_init)                                                                            \
    F(curl_easy_init)                                                                              \
    F(curl_easy_cleanup)                                                                           \
    F(curl_easy_setopt)                                                                            \
    F(curl_easy_getinfo)                                                                           \
    F(curl_easy_strerror)                                                                          \
    F(curl_multi_init)                                                                             \
    F(curl_multi_cleanup)                                                                          \
    F(curl_multi_add_handle)                                                                       \
    F(curl_multi_remove_handle)                                                                    \
    F(curl_multi_perform)                                                                          \
    F(curl_multi_poll)                                                                             \
    F(curl_multi_info_read)
DYNLIB(curl, "libcurl.so.4", "libcurl4", CURL_FUNCTIONS);

enum { MAX_REDIRECTS = 10, POLL_MS = 250, QUOTED_SIZE = 400, ERROR_PAGE_SIZE = 16 << 10 };

struct transfer {
    struct source source;
    const struct http_request *request;
    CURLM *multi;
    CURL *easy;
    struct out arrived;
    size_t taken; /* of what has arrived */
    bool done;
    CURLcode result;
    char detail[CURL_ERROR_SIZE];
};

static void start_library(void)
{
    curl.curl_global_init(CURL_GLOBAL_DEFAULT);
}

static size_t receive(const char *bytes, size_t one, size_t size, void *transfer)
{
    out_write(&((struct transfer *)transfer)->arrived, bytes, one * size);
    return one * size;
}

/* Go never sends a request for this machine to a proxy, and it reads HTTP_PROXY in capitals too. */
static const char *proxy_override(const struct url *url)
{
    if (url_is_local(url))
        return "";
    return str_is(url->scheme, "http") ? getenv("HTTP_PROXY") : NULL;
}

static bool configure(struct transfer *t)
{
    const struct http_request *r = t->request;
    AUTO_FREE char *url = url_text(&r->url);
    const char *no_proxy = getenv("no_proxy");
    AUTO_FREE char *exceptions =
        url_proxy_exceptions(&r->url, no_proxy && *no_proxy ? no_proxy : getenv("NO_PROXY"));
    bool ok = true;
#define SET(option, value)                                                                         \
    (ok &= curl.curl_easy_setopt(t->easy, CURLOPT_##option, value) == CURLE_OK)
    SET(URL, url);
#if CURL_AT_LEAST_VERSION(7, 85, 0)
    SET(REDIR_PROTOCOLS_STR, "http,https");
#else
    SET(REDIR_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS));
#endif
    SET(FOLLOWLOCATION, 1L);
    SET(MAXREDIRS, (long)MAX_REDIRECTS);
    SET(TIMEOUT, (long)r->timeout_seconds);
    SET(NOSIGNAL, 1L);
    SET(USERAGENT, PACKAGE_NAME "/" PACKAGE_VERSION);
    SET(PROXY, proxy_override(&r->url));
    SET(NOPROXY, exceptions);
    SET(ERRORBUFFER, t->detail);
    SET(WRITEFUNCTION, receive);
    SET(WRITEDATA, t);
    SET(SSL_VERIFYPEER, r->url.insecure ? 0L : 1L);
    SET(SSL_VERIFYHOST, r->url.insecure ? 0L : 2L);
    SET(SSLCERT, r->tls_cert);
    SET(SSLKEY, r->tls_key);
    if (r->tls_ca) {
        SET(CAINFO, r->tls_ca);
        SET(CAPATH, (const char *)NULL);
    }
    if (r->post.len) {
        SET(POSTFIELDSIZE_LARGE, (curl_off_t)r->post.len);
        SET(POSTFIELDS, r->post.ptr);
    }
#undef SET
    return ok;
}

/* Moves the transfer on and, if nothing came, waits a little while. */
static void advance(struct transfer *t)
{
    const size_t before = t->arrived.len;
    int running, queued;
    const bool ok = curl.curl_multi_perform(t->multi, &running) == CURLM_OK;
    const CURLMsg *message = curl.curl_multi_info_read(t->multi, &queued);
    if (message || !ok) {
        t->done = true;
        t->result = message ? message->data.result : CURLE_RECV_ERROR;
    } else if (task_cancelled()) {
        t->done = true;
        t->result = CURLE_ABORTED_BY_CALLBACK;
    } else if (t->arrived.len == before) {
        curl.curl_multi_poll(t->multi, NULL, 0, POLL_MS, NULL);
    }
}

static void describe_failure(const struct transfer *t, struct error *err)
{
    /* What has an '@' may be quoting a proxy's credentials. */
    const bool detailed = t->detail[0] && !strchr(t->detail, '@');
    const char *reason = detailed ? t->detail : curl.curl_easy_strerror(t->result);
    if (t->result == CURLE_OPERATION_TIMEDOUT)
        error_set(err, "timed out after %jd s; -timeout allows more",
                  (intmax_t)t->request->timeout_seconds);
    else if (t->result == CURLE_ABORTED_BY_CALLBACK)
        error_set(err, "interrupted");
    else if (t->result == CURLE_PARTIAL_FILE)
        error_set(err, "the reply is cut short: %s", reason);
    else if (t->result == CURLE_PEER_FAILED_VERIFICATION)
        error_set(err, "%s; name the authority with -tls_ca, or use https+insecure://", reason);
    else
        error_set(err, "%s", reason);
}

/* The words of an error page, without its markup or line breaks. */
static void out_page_text(struct out *out, struct str page)
{
    page = str_trim(page);
    const bool is_markup = str_starts_with(page, STR("<"));
    bool in_tag = false, apart = false;
    for (size_t i = 0; i < page.len; i++) {
        const char c = page.ptr[i];
        in_tag |= is_markup && c == '<';
        if (in_tag || (uint8_t)c <= ' ') {
            apart = out->len > 0;
        } else {
            out_repeat(out, ' ', apart);
            out_char(out, c);
            apart = false;
        }
        in_tag &= c != '>';
    }
}

static void describe_refusal(struct transfer *t, long status, struct error *err)
{
    while (!t->done && t->arrived.len < ERROR_PAGE_SIZE)
        advance(t);
    AUTO_OUT struct out words = {0};
    out_page_text(&words, str_take(out_contents(&t->arrived), ERROR_PAGE_SIZE));
    const char *text = out_contents(&words).ptr;
    error_set(err, "the server answered %ld%s%.*s", status, *text ? ": " : "", QUOTED_SIZE, text);
}

/* Of several transfers, one at a time counts down. */
static void await_reply(struct transfer *t)
{
    static atomic_flag counting = ATOMIC_FLAG_INIT;
    const bool wanted = t->request->expected_seconds > 0;
    const time_t due = time(NULL) + t->request->expected_seconds;
    bool mine = false;
    for (advance(t); !t->done && !t->arrived.len; advance(t)) {
        mine = mine || (wanted && !atomic_flag_test_and_set(&counting));
        const time_t left = due - time(NULL);
        if (mine)
            progress_show("Profiling: %jd s left", (intmax_t)MAX(left, 0));
    }
    if (mine) {
        progress_clear();
        atomic_flag_clear(&counting);
    }
}

static ssize_t read_reply(struct source *source, uint8_t *buffer, size_t size, struct error *err)
{
    struct transfer *t = (struct transfer *)source;
    if (t->taken == t->arrived.len)
        t->taken = t->arrived.len = 0;
    while (!t->done && !t->arrived.len)
        advance(t);
    if (t->result != CURLE_OK) {
        describe_failure(t, err);
        return -1;
    }
    const struct str next = str_take(str_drop(out_contents(&t->arrived), t->taken), size);
    memcpy(buffer, next.ptr, next.len);
    t->taken += next.len;
    return (ssize_t)next.len;
}

static void destroy(struct source *source)
{
    struct transfer *t = (struct transfer *)source;
    curl.curl_multi_remove_handle(t->multi, t->easy);
    curl.curl_easy_cleanup(t->easy);
    curl.curl_multi_cleanup(t->multi);
    out_deinit(&t->arrived);
    free(t);
}

static bool start(struct transfer *t, struct error *err)
{
    if (!configure(t) || curl.curl_multi_add_handle(t->multi, t->easy) != CURLM_OK)
        return fail(err, "the installed libcurl cannot make this request");
    await_reply(t);
    long status = 0;
    curl.curl_easy_getinfo(t->easy, CURLINFO_RESPONSE_CODE, &status);
    if (t->result != CURLE_OK && status < 400)
        describe_failure(t, err);
    else if (status != 200)
        describe_refusal(t, status, err);
    return t->result == CURLE_OK && status == 200;
}

struct source *http_open(const struct http_request *request, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!curl_load(err))
        return NULL;
    pthread_once(&once, start_library);
    struct transfer *t = mem_alloc(1, sizeof *t);
    *t = (struct transfer){
        {read_reply, destroy}, request, curl.curl_multi_init(), curl.curl_easy_init()};
    if (!t->multi || !t->easy)
        out_of_memory();
    if (start(t, err))
        return &t->source;
    destroy(&t->source);
    return NULL;
}
