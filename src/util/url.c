#include "util/url.h"

#include <ctype.h>
#include <strings.h>

#include "util/blot.h"
#include "util/out.h"
#include "util/scan.h"

#define HIDDEN "xxxxx"
/* What people type in a URL, and browsers encode for them. */
#define UNSAFE "\"<>\\^`{|}"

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
        url->path = STR("");
    return true;
}

/* Percent-encodes blanks, controls, bytes beyond ASCII, and the `others`. */
static void out_encoded(struct out *out, struct str text, const char *others)
{
    for (size_t i = 0; i < text.len; i++) {
        const uint8_t byte = (uint8_t)text.ptr[i];
        if (byte <= ' ' || byte > '~' || strchr(others, byte))
            out_printf(out, "%%%02X", byte);
        else
            out_char(out, (char)byte);
    }
}

static void out_decoded(struct out *out, struct str text)
{
    for (size_t i = 0; i < text.len; i++) {
        const bool is_escape = text.ptr[i] == '%' && i + 2 < text.len &&
                               hex_digit(text.ptr[i + 1]) >= 0 && hex_digit(text.ptr[i + 2]) >= 0;
        if (is_escape) {
            out_char(out, (char)(hex_digit(text.ptr[i + 1]) * 16 + hex_digit(text.ptr[i + 2])));
            i += 2;
        } else {
            out_char(out, text.ptr[i]);
        }
    }
}

/* "user:password", without the '@'. */
static struct str login_of(const struct url *url)
{
    return str_take(url->credentials, url->credentials.len - 1);
}

char *url_text(const struct url *url)
{
    AUTO_OUT struct out text = {0};
    out_str(&text, url->scheme);
    out_puts(&text, "://");
    out_encoded(&text, login_of(url), UNSAFE "@[]");
    out_puts(&text, url->credentials.len ? "@" : "");
    /* ":6060" is this machine, as it is to Go. */
    out_puts(&text, url->host.ptr[0] == ':' ? "localhost" : "");
    out_str(&text, url->host);
    out_encoded(&text, url->path, UNSAFE);
    out_puts(&text, url->query.len ? "?" : "");
    out_encoded(&text, url->query, UNSAFE);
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

/* As it was typed, and as the server decoded it. */
static void add_secret(string_list *secrets, struct str secret)
{
    AUTO_OUT struct out plain = {0};
    out_decoded(&plain, secret);
    vec_push(secrets, str_dup(secret));
    vec_push(secrets, str_dup(out_contents(&plain)));
}

static void out_base64(struct out *out, struct str bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t bit = 0; bit < bytes.len * 8; bit += 6) {
        const uint8_t *at = (const uint8_t *)bytes.ptr + bit / 8;
        const unsigned pair = (unsigned)at[0] << 8 | (bit / 8 + 1 < bytes.len ? at[1] : 0);
        out_char(out, digits[pair >> (10 - bit % 8) & 63]);
    }
}

void url_scrub(const struct url *url, char *text)
{
    CLEANUP(string_list_deinit) string_list secrets = {0};
    struct str user, password;
    const bool has_password = str_cut(login_of(url), ':', &user, &password);
    add_secret(&secrets, password);
    add_secret(&secrets, user.len >= SHORTEST_SECRET ? user : STR(""));
    AUTO_OUT struct out login = {0}, header = {0};
    out_decoded(&login, login_of(url));
    out_puts(&login, user.len && !has_password ? ":" : "");
    out_base64(&header, out_contents(&login));
    add_secret(&secrets, out_contents(&header));
    /* A value as short as the "1" of "verbose=1" is known only with its key. */
    for (struct str rest = url->query, parameter; str_next_field(&rest, '&', &parameter);) {
        const struct str secret = secret_of(parameter);
        add_secret(&secrets,
                   secret.len && secret.len < SHORTEST_SECRET
                       ? str_drop(parameter, parameter.len - MIN(parameter.len, SHORTEST_PART))
                       : secret);
    }
    blot_out(text, &secrets);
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

char *url_proxy_exceptions(const struct url *url, const char *list)
{
    struct str host = url->host;
    const struct str port = take_port(&host)               ? str_drop(url->host, host.len)
                            : str_is(url->scheme, "https") ? STR(":443")
                                                           : STR(":80");
    AUTO_OUT struct out kept = {0};
    for (struct str rest = str_of(list), entry; str_next_field(&rest, ',', &entry);) {
        struct str name = entry = str_trim(entry);
        if (!take_port(&name) || !is_host_name(str_drop(name, str_starts_with(name, STR("*")))))
            name = entry;
        else if (!str_equal(str_drop(entry, name.len), port))
            continue;
        if (str_starts_with(name, STR("[")) && str_ends_with(name, STR("]")))
            name = str_between(name.ptr + 1, str_end(name) - 1);
        out_puts(&kept, kept.len ? "," : "");
        out_str(&kept, str_drop(name, str_starts_with(name, STR("*."))));
    }
    return str_dup(out_contents(&kept));
}

bool url_is_local(const struct url *url)
{
    struct str host = url->host;
    int64_t part;
    take_port(&host);
    return str_is(host, "localhost") || str_is(host, "[::1]") || !host.len ||
           (scan(&host, "127.%d.%d.%d", &part, &part, &part) && !host.len);
}
