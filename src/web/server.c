/* HTTP, through libmicrohttpd: who may ask, and the headers that every answer carries. */
#include "web/server.h"

#include <errno.h>
#include <microhttpd.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <unistd.h>

#include "util/os/dynlib.h"
#include "util/task.h"
#include "web/listener.h"
#include "web/site.h"

#define MHD_FUNCTIONS(F)                                                                           \
    F(MHD_start_daemon)                                                                            \
    F(MHD_stop_daemon)                                                                             \
    F(MHD_get_connection_info)                                                                     \
    F(MHD_lookup_connection_value)                                                                 \
    F(MHD_get_connection_values_n)                                                                 \
    F(MHD_create_response_from_buffer)                                                             \
    F(MHD_create_response_from_fd64)                                                               \
    F(MHD_add_response_header)                                                                     \
    F(MHD_queue_response)                                                                          \
    F(MHD_destroy_response)
DYNLIB(mhd, "libmicrohttpd.so.12", "libmicrohttpd12", MHD_FUNCTIONS);

enum {
    MAX_CONNECTIONS = 512,
    MAX_REQUEST_BYTES = 128 << 10,
    IDLE_SECONDS = 30,
    MAX_QUERIES = 4, /* at once; the others wait, so that memory does not follow the clients */
    STACK_BYTES = 4 << 20,
};

struct server {
    struct site site;
    struct listener listener;
    pthread_mutex_t lock; /* over `queries` */
    pthread_cond_t query_ended;
    unsigned queries;
    struct task *task; /* the one that started the server */
    atomic_bool stopping;
};

struct client {
    const struct server *server;
    int fd;
};

/* Nobody will read the answer if the client has closed the connection, or the server is ending. */
static bool is_abandoned(void *context)
{
    const struct client *client = context;
    const ssize_t peeked = recv(client->fd, &(char){0}, 1, MSG_PEEK | MSG_DONTWAIT);
    return client->server->stopping || peeked == 0 || (peeked < 0 && errno == ECONNRESET);
}

struct parsing {
    struct parameters *parameters;
    struct error err;
    bool ok;
};

static enum MHD_Result take_parameter(void *context, enum MHD_ValueKind kind, const char *key,
                                      size_t key_size, const char *value, size_t value_size)
{
    (void)kind;
    struct parsing *p = context;
    p->ok = parameters_add(p->parameters, (struct str){key, key_size},
                           value ? (struct str){value, value_size} : STR(""), &p->err);
    return p->ok ? MHD_YES : MHD_NO;
}

static void take_turn(struct server *server)
{
    pthread_mutex_lock(&server->lock);
    while (server->queries == MAX_QUERIES)
        pthread_cond_wait(&server->query_ended, &server->lock);
    server->queries++;
    pthread_mutex_unlock(&server->lock);
}

static void end_turn(struct server *server)
{
    pthread_mutex_lock(&server->lock);
    server->queries--;
    pthread_cond_signal(&server->query_ended);
    pthread_mutex_unlock(&server->lock);
}

static void answer_query(struct server *server, struct MHD_Connection *connection, struct str path,
                         struct response *response)
{
    AUTO_PARAMETERS struct parameters parameters;
    parameters_init(&parameters, server->site.feed->options);
    struct parsing parsing = {&parameters, .ok = true};
    mhd.MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, take_parameter, &parsing);
    if (!parsing.ok) {
        response_refuse(response, HTTP_BAD_REQUEST, parsing.err.message);
        return;
    }
    take_turn(server);
    struct client client = {
        server,
        mhd.MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd};
    /* The page shows the warnings that matter, from the answer itself. */
    struct task query = {.is_cancelled = is_abandoned, .context = &client};
    task_adopt(server->task);
    task_enter(&query);
    site_answer(&server->site, path, &parameters, response);
    task_leave(&query);
    string_list_deinit(&query.warnings);
    end_turn(server);
}

static struct str header(struct MHD_Connection *connection, const char *name)
{
    return str_of(mhd.MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name));
}

static struct MHD_Response *create_reply(struct out *body)
{
    if (!body->streaming) {
        const struct str text = out_contents(body);
        return mhd.MHD_create_response_from_buffer(text.len, (void *)text.ptr,
                                                   MHD_RESPMEM_MUST_COPY);
    }
    struct MHD_Response *reply =
        mhd.MHD_create_response_from_fd64((uint64_t)lseek(body->fd, 0, SEEK_CUR), body->fd);
    body->streaming = !reply; /* the reply closes the file */
    return reply;
}

static enum MHD_Result send_response(const struct site *site, struct MHD_Connection *connection,
                                     struct response *response)
{
    struct MHD_Response *reply = create_reply(&response->body);
    if (!reply)
        return MHD_NO;
    AUTO_FREE char *policy = mem_printf("%s; frame-ancestors 'none'",
                                        response->policy ? response->policy : "default-src 'none'");
    AUTO_FREE char *disposition =
        response->file_name ? mem_printf("attachment; filename=%s", response->file_name) : NULL;
    AUTO_FREE char *round = response->round ? mem_printf("%jd", (intmax_t)response->round) : NULL;
    const char *const headers[][2] = {
        {"Content-Type", response->type},
        {"Content-Disposition", disposition},
        {"Content-Security-Policy", policy},
        {"X-Content-Type-Options", "nosniff"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Referrer-Policy", "no-referrer"},
        {"Cache-Control", "no-store"}, /* the next server on this port has another profile */
        {"Cprof-Instance", site->instance},
        {"Cprof-Round", round},
        {"Allow", response->status == HTTP_BAD_METHOD ? "GET, HEAD" : NULL},
    };
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        ok = ok && (!headers[i][1] ||
                    mhd.MHD_add_response_header(reply, headers[i][0], headers[i][1]) == MHD_YES);
    const enum MHD_Result result =
        ok ? mhd.MHD_queue_response(connection, response->status, reply) : MHD_NO;
    mhd.MHD_destroy_response(reply);
    return result;
}

static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *url,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **request_state)
{
    (void)version, (void)upload;
    struct server *server = context;
    const bool reads = strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0;
    /* An answer that does not wait for the end of the request closes the connection. */
    if (reads && (!*request_state || *upload_size)) {
        *request_state = server;
        *upload_size = 0;
        return MHD_YES;
    }
    const struct str path = str_of(url), from = header(connection, "Sec-Fetch-Site");
    AUTO_RESPONSE struct response response = {0};
    if (!listener_answers_to(&server->listener, header(connection, "Host")))
        response_refuse(&response, HTTP_FORBIDDEN,
                        "this server does not answer to that host name; give the name to -http");
    else if (!reads)
        response_refuse(&response, HTTP_BAD_METHOD, "only GET and HEAD are served");
    else if (site_is_page(path))
        site_answer(&server->site, path, NULL, &response);
    else if (str_is(from, "cross-site") || str_is(from, "same-site"))
        response_refuse(&response, HTTP_FORBIDDEN, "another site may not ask for this");
    else
        answer_query(server, connection, path, &response);
    return send_response(&server->site, connection, &response);
}

static bool serve_until_signal(struct server *server, struct error *err)
{
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &endings, NULL);
    struct MHD_Daemon *daemon = mhd.MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL, NULL,
        handle, server, MHD_OPTION_LISTEN_SOCKET, server->listener.fd, MHD_OPTION_CONNECTION_LIMIT,
        (unsigned)MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)MAX_REQUEST_BYTES, MHD_OPTION_THREAD_STACK_SIZE,
        (size_t)STACK_BYTES, MHD_OPTION_END);
    if (!daemon)
        return fail(err, "the web server did not start");
    server->listener.fd = -1; /* the daemon closes it */
    tell("serving on %s", server->listener.url);
    if (!server->listener.loopback)
        tell("anyone who can reach this port can read the profile and the sources that it names");
    if (!server->site.feed->options->no_browser && !open_in_browser(server->listener.url, err))
        tell("%s", err->message);
    int received;
    sigwait(&endings, &received);
    server->stopping = true;
    /* A second signal does not wait for the queries to notice. */
    pthread_sigmask(SIG_UNBLOCK, &endings, NULL);
    mhd.MHD_stop_daemon(daemon);
    return true;
}

static bool serve(struct feed *feed, struct error *err)
{
    struct server server = {.lock = PTHREAD_MUTEX_INITIALIZER,
                            .query_ended = PTHREAD_COND_INITIALIZER,
                            .task = task_current()};
    site_init(&server.site, feed);
    const bool ok = listener_init(&server.listener, feed->options->http, err) && mhd_load(err) &&
                    serve_until_signal(&server, err);
    listener_deinit(&server.listener);
    return ok;
}

bool web_serve(const struct dataset *data, const struct options *options, struct error *err)
{
    AUTO_FEED struct feed feed;
    return feed_init(&feed, data, options, err) && serve(&feed, err);
}

bool web_watch(struct load_plan plan, const struct options *options, struct error *err)
{
    AUTO_FEED struct feed feed;
    return feed_init_watching(&feed, plan, options, err) && serve(&feed, err);
}
