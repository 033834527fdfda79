#include "input/stream/http.h"

struct source *http_open(const struct http_request *request, struct error *err)
{
    (void)request;
    error_set(err, "cprof was built without libcurl (libcurl4-openssl-dev), so it cannot fetch");
    return NULL;
}
