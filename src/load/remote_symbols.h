/* Asks the server that a profile came from for the names of its addresses. */
#pragma once

#include "input/stream/http.h"
#include "profile/profile.h"

/* `origin` is the request that fetched the profile. Locations that have a name keep it. */
MUST_CHECK bool remote_symbols_resolve(struct profile *profile, const struct http_request *origin,
                                       struct error *err);
