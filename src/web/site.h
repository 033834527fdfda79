/* What each URL of the web interface answers. Nothing here knows HTTP's wire format. */
#pragma once

#include "command/command.h"
#include "web/feed.h"

enum http_status {
    HTTP_OK = 200,
    HTTP_BAD_REQUEST = 400,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_BAD_METHOD = 405,
};

/* A URL's parameters. None of them can name a file or a program. */
struct parameters {
    struct options options; /* the command line's, and then those that have a name in URLs */
    char *pattern;      /* "p": the functions that the view is about, or the key of a breakdown */
    char *search;       /* "q": the same by the rule of a search, if there is no "p" */
    index_vec zoom;     /* "z": call_tree_key()s in base 36, separated by dots */
    int64_t round;      /* "round": that of a watch which the page is showing, or 0 */
    index_vec replaced; /* the options that the URL has set so far */
};

#define AUTO_PARAMETERS CLEANUP(parameters_deinit)

void parameters_init(struct parameters *parameters, const struct options *defaults);
void parameters_deinit(struct parameters *parameters);
/* Takes one decoded pair. An unknown key is ignored: it may be the page's own. */
MUST_CHECK bool parameters_add(struct parameters *parameters, struct str key, struct str value,
                               struct error *err);

struct response {
    enum http_status status;
    const char *type;
    const char *file_name; /* under which to save it, or NULL to show it */
    char *policy;          /* its content security policy, or NULL to allow nothing */
    int64_t round;         /* what it is of, if the parameters asked for a round */
    struct out body; /* a report streams to a file without a name, which the response closes */
};

#define AUTO_RESPONSE CLEANUP(response_deinit)

void response_deinit(struct response *response);
/* Replaces the response with one line of text. */
void response_refuse(struct response *response, enum http_status status, const char *reason);

enum { TOKEN_SIZE = 33 };

struct site {
    struct feed *feed;
    /* Every answer carries this. By it an open page tells that cprof has been started again. */
    char instance[TOKEN_SIZE];
};

void site_init(struct site *site, struct feed *feed);

/* Whether the path is that of the page, which a link on any other site may lead to. */
bool site_is_page(struct str path);
/* Fills a response that starts as zeros. The page itself needs no `parameters`. Safe on
 * several threads at once. */
void site_answer(const struct site *site, struct str path, const struct parameters *parameters,
                 struct response *response);
