/* The socket that the server listens on, and the names by which it may be asked for. */
#pragma once

#include "util/error.h"
#include "util/str.h"

struct listener {
    int fd;
    char *host; /* as it was given, without brackets */
    char *url;
    bool loopback; /* only this machine can connect */
};

/* `address` is "[host]:[port]". Call listener_deinit() even if this fails. */
MUST_CHECK bool listener_init(struct listener *listener, const char *address, struct error *err);
/* Closes `fd`, unless it was set to -1. */
void listener_deinit(struct listener *listener);

/*
 * Whether a Host header names this server. A hostile site can point its own name at this address
 * and so read the answers; it cannot make the browser send one of our names.
 */
bool listener_answers_to(const struct listener *listener, struct str host_header);
