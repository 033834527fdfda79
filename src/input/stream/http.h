/* A server's reply as a source of bytes, which arrive as they are read. */
#pragma once

#include "input/stream/stream.h"
#include "util/url.h"

struct http_request {
    struct url url;
    struct str post;                         /* the body to POST; GET if it is empty */
    const char *tls_cert, *tls_key, *tls_ca; /* files; each may be NULL */
    int64_t timeout_seconds;
    int64_t expected_seconds; /* how long the server will take, to count down on a terminal */
};

/*
 * Sends the request, which must outlive the result, and waits for the reply to start. Any status
 * but 200 is a failure, with NULL, that quotes the server. Pass errors through url_scrub().
 */
struct source *http_open(const struct http_request *request, struct error *err);
