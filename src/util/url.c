#include "util/url.h"

#include <ctype.h>
#include <strings.h>

#include "util/out.h"
#include "util/scan.h"

#define HIDDEN "xxxxx"

static size_t scheme_length(const char *name)
{
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || (length && name[length] == '+'))
        length++;
    return strncmp(name + length, "://", 3) == 0 ? length : 0;
}

static struct url split(const char *name)
{
    const size_t scheme = scheme_length(name);
    struct url url = {.scheme = {name, scheme}};
    const char *start = scheme ? name + scheme + strlen("://") : name;
    const char *path = start + strcspn(start, "/?#");
    const char *at = memrchr(start, '@', (size_t)(path - start));
    url.credentials = str_between(start, at ? at + 1 : start);
    url.host = str_between(str_end(url.credentials), path);
    str_cut((struct str){path, strcspn(path, "#")}, '?', &url.path, &url.query);
    return url;
}

static bool take_port(struct str *host)
{
    struct str name;
    int64_t port;
    if (!split_file_line(*host, &name, &port) || !is_digit(host->ptr[name.len + 1]) || port < 1 ||
        port > UINT16_MAX)
        return false;
    *host = name;
    return true;
}

static bool is_host_name(struct str host)
{
    if (str_starts_with(host, STR("[")))
        return str_ends_with(host, STR("]"));
    for (size_t i = 0; i < host.len; i++)
        if (!isalnum((unsigned char)host.ptr[i]) && !strchr("-._", host.ptr[i]))
            return false;
    return true;
}

bool url_recognizes(const char *name)
{
    struct url url = split(name);
    return url.scheme.len || (take_port(&url.host) && is_host_name(url.host));
}

static bool has_scheme(const struct url *url, const char *scheme)
{
    return url->scheme.len == strlen(scheme) &&
           strncasecmp(url->scheme.ptr, scheme, url->scheme.len) == 0;
}

bool url_parse(const char *name, struct url *url, struct error *err)
{
    *url = split(name);
    url->insecure = has_scheme(url, "https+insecure");
    const bool secure = url->insecure || has_scheme(url, "https");
    if (url->scheme.len && !secure && !has_scheme(url, "http"))
        return fail(err, "only http, https and https+insecure URLs can be fetched");
    url->scheme = secure ? STR("https") : STR("http");
    struct str host = url->host;
    take_port(&host);
    if (!url->host.len || !is_host_name(host))
        return fail(err, "the URL has no valid host and port");
    if (url->path.len <= 1)
        url->path = STR("/debug/pprof/profile");
    return true;
}

char *url_text(const struct url *url)
{
    AUTO_OUT struct out text = {0};
    out_str(&text, url->scheme);
    out_puts(&text, "://");
    out_str(&text, url->credentials);
    /* ":6060" is this machine, as it is to Go. */
    out_puts(&text, url->host.ptr[0] == ':' ? "localhost" : "");
    out_str(&text, url->host);
    out_str(&text, url->path);
    out_puts(&text, url->query.len ? "?" : "");
    out_str(&text, url->query);
    return str_dup(out_contents(&text));
}

/* The end of a parameter that may be a token: any but the few that profiling servers take. */
static struct str secret_of(struct str parameter)
{
    struct str key, value;
    if (!str_cut(parameter, '=', &key, &value))
        return parameter;
    const bool known = str_is(key, "seconds") || str_is(key, "debug") || str_is(key, "gc");
    return known ? STR("") : value;
}

/* A C++ name may have "::" before "@plt". */
static bool may_have_password(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon && colon[1] != ':' && strchr(colon, '@') && !strchr("/.~", name[0]);
}

char *url_shown(const char *name)
{
    if (!url_recognizes(name) && !may_have_password(name))
        return mem_strdup(name);
    const struct url url = split(name);
    AUTO_OUT struct out text = {0};
    out_str(&text, str_between(name, url.credentials.ptr));
    /* A password with a '/', '?' or '#' in it looks like a host and what follows one. */
    const char *at = strrchr(str_end(url.host), '@');
    if (at) {
        out_puts(&text, HIDDEN);
        if (!url.query.len || at < url.query.ptr)
            out_write(&text, at, strcspn(at, "?#"));
        return str_dup(out_contents(&text));
    }
    out_str(&text, url.host);
    out_str(&text, url.path);
    char separator = '?';
    for (struct str rest = url.query, parameter;
         url.query.len && str_next_field(&rest, '&', &parameter); separator = '&') {
        const struct str secret = secret_of(parameter);
        out_char(&text, separator);
        out_write(&text, parameter.ptr, parameter.len - secret.len);
        out_puts(&text, secret.len ? HIDDEN : "");
    }
    return str_dup(out_contents(&text));
}

/* Something shorter than this would match by chance, and give itself away by doing so. */
enum { SHORTEST_SECRET = 4 };

static void blot_out(char *text, struct str secret)
{
    for (char *at = text;
         secret.len >= SHORTEST_SECRET && (at = memmem(at, strlen(at), secret.ptr, secret.len));
         at += secret.len)
        memset(at, 'x', secret.len);
}

char *url_scrub(const struct url *url, struct str text)
{
    char *clean = str_dup(text);
    struct str user, password;
    str_cut(str_take(url->credentials, url->credentials.len - 1), ':', &user, &password);
    blot_out(clean, password);
    blot_out(clean, user);
    for (struct str rest = url->query, parameter; str_next_field(&rest, '&', &parameter);)
        blot_out(clean, secret_of(parameter));
    return clean;
}

int64_t url_seconds(const struct url *url)
{
    int64_t seconds;
    for (struct str rest = url->query, parameter; str_next_field(&rest, '&', &parameter);)
        if (scan(&parameter, "seconds=%d", &seconds))
            return MAX(seconds, 0);
    return 0;
}

char *url_query_with_seconds(const struct url *url, int64_t seconds)
{
    AUTO_OUT struct out query = {0};
    for (struct str rest = url->query, parameter; str_next_field(&rest, '&', &parameter);) {
        if (parameter.len && !str_starts_with(parameter, STR("seconds="))) {
            out_str(&query, parameter);
            out_char(&query, '&');
        }
    }
    out_printf(&query, "seconds=%jd", (intmax_t)seconds);
    return str_dup(out_contents(&query));
}

/* Go and gperftools serve "symbol" beside their profiles, and other servers "symbolz". */
char *url_symbol_path(const struct url *url)
{
    static const char *const gperftools[] = {"/pprof/heap", "/pprof/growth", "/pprof/profile",
                                             "/pprof/pmuprofile", "/pprof/contention"};
    bool plain = str_find(url->path, STR("/debug/pprof/"));
    for (size_t i = 0; i < COUNT_OF(gperftools); i++)
        plain |= str_ends_with(url->path, str_of(gperftools[i]));
    const char *slash = memrchr(url->path.ptr, '/', url->path.len - 1);
    return mem_printf("%.*s/%s", (int)(slash - url->path.ptr), url->path.ptr,
                      plain ? "symbol" : "symbolz");
}

bool url_is_local(const struct url *url)
{
    struct str host = url->host;
    int64_t part;
    take_port(&host);
    return str_is(host, "localhost") || str_is(host, "[::1]") || !host.len ||
           (scan(&host, "127.%d.%d.%d", &part, &part, &part) && !host.len);
}
