/* The addresses of servers that give out profiles. */
#pragma once

#include "util/error.h"
#include "util/str.h"

/* Its parts point into the text that was parsed, or are constants. */
struct url {
    struct str scheme;      /* "http" or "https" */
    bool insecure;          /* https+insecure: the server's certificate is not checked */
    struct str credentials; /* "user:password@", or empty */
    struct str host;        /* with the port */
    struct str path, query;
};

/* Whether `name` has a scheme, or is host:port[/path]. Whether it is a file is not considered. */
bool url_recognizes(const char *name);
/* A path of just "/" becomes empty. The error does not quote the URL. */
MUST_CHECK bool url_parse(const char *name, struct url *url, struct error *err);

/* The text to request, with blanks, braces and the like encoded. The caller frees it. */
char *url_text(const struct url *url);
/*
 * `name` without its secrets if it is a URL, or a mistyped one that has "user:password@", and
 * otherwise as it is. The caller frees it.
 */
char *url_shown(const char *name);
/* Blots out the URL's secrets in a message that may quote the server. */
void url_scrub(const struct url *url, char *text);

/* What the query's "seconds" says, or 0. */
int64_t url_seconds(const struct url *url);
/* The query, with "seconds" set. The caller frees it. */
char *url_query_with_seconds(const struct url *url, int64_t seconds);
/* The path at which the same server names addresses. The caller frees it. */
char *url_symbol_path(const struct url *url);
/*
 * Go lets an entry of NO_PROXY have a port or start with "*.", and libcurl does not. This is the
 * `list` that means the same to libcurl for this URL. The caller frees it.
 */
char *url_proxy_exceptions(const struct url *url, const char *list);
/* Whether the host is this machine. */
bool url_is_local(const struct url *url);
