#include "web/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <strings.h>
#include <sys/socket.h>
#include <unistd.h>

/* Splits "host:port" or "[host]:port". The port, with its colon, may be missing. */
static bool split_address(struct str address, struct str *host, int64_t *port)
{
    struct str digits;
    if (!str_consume(&address, STR("[")))
        str_cut(address, ':', host, &digits);
    else if (!str_cut(address, ']', host, &digits) ||
             (digits.len && !str_consume(&digits, STR(":"))))
        return false;
    *port = 0;
    return !digits.len || (str_to_int(digits, port) && *port >= 0 && *port <= UINT16_MAX);
}

enum reach { NOT_AN_ADDRESS, LOOPBACK, ANY_INTERFACE, ONE_INTERFACE };

static enum reach reach_of(const char *host)
{
    struct in_addr v4;
    struct in6_addr v6;
    if (inet_pton(AF_INET, host, &v4) == 1)
        return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET ? LOOPBACK
               : v4.s_addr                              ? ONE_INTERFACE
                                                        : ANY_INTERFACE;
    if (inet_pton(AF_INET6, host, &v6) == 1)
        return IN6_IS_ADDR_LOOPBACK(&v6)      ? LOOPBACK
               : IN6_IS_ADDR_UNSPECIFIED(&v6) ? ANY_INTERFACE
                                              : ONE_INTERFACE;
    return NOT_AN_ADDRESS;
}

static bool open_socket(struct listener *listener, int64_t port, struct error *err)
{
    /* "localhost" may resolve to ::1 first, but every client also tries 127.0.0.1. */
    const char *host = strcmp(listener->host, "localhost") == 0 ? "127.0.0.1" : listener->host;
    AUTO_FREE char *service = mem_printf("%d", (int)port);
    struct addrinfo *found;
    const int status =
        getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status)
        return fail(err, "%s", gai_strerror(status));
    const int fd = listener->fd = socket(found->ai_family, SOCK_STREAM, 0);
    const bool ok =
        (fd >= 0 && fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 &&
         setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
         bind(fd, found->ai_addr, found->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0) ||
        fail(err, "%s", strerror(errno));
    freeaddrinfo(found);
    return ok;
}

static bool describe_socket(struct listener *listener, struct error *err)
{
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char address[NI_MAXHOST], port[NI_MAXSERV];
    if (getsockname(listener->fd, (struct sockaddr *)&bound, &size) != 0 ||
        getnameinfo((struct sockaddr *)&bound, size, address, sizeof address, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return fail(err, "the socket has no address");
    listener->loopback = reach_of(address) == LOOPBACK;
    const char *host = reach_of(address) == ANY_INTERFACE ? "localhost" : listener->host;
    listener->url = mem_printf(strchr(host, ':') ? "http://[%s]:%s" : "http://%s:%s", host, port);
    return true;
}

bool listener_init(struct listener *listener, const char *address, struct error *err)
{
    *listener = (struct listener){.fd = -1};
    struct str host;
    int64_t port;
    if (!strchr(address, ':') || !split_address(str_of(address), &host, &port))
        return fail(err, "http: '%s' is not [host]:[port]; try -http=:8080", address);
    listener->host = str_dup(host.len ? host : STR("localhost"));
    return (open_socket(listener, port, err) && describe_socket(listener, err)) ||
           fail_within(err, "cannot listen on %s", address);
}

void listener_deinit(struct listener *listener)
{
    if (listener->fd >= 0)
        close(listener->fd);
    free(listener->host);
    free(listener->url);
}

bool listener_answers_to(const struct listener *listener, struct str host_header)
{
    struct str name;
    int64_t port; /* any will do: a tunnel changes it */
    if (!split_address(host_header, &name, &port))
        return false;
    AUTO_FREE char *host = str_dup(name);
    if (strcasecmp(host, "localhost") == 0 || strcasecmp(host, listener->host) == 0 ||
        reach_of(host) == LOOPBACK)
        return true;
    char own[NI_MAXHOST] = "";
    return !listener->loopback &&
           (reach_of(host) != NOT_AN_ADDRESS ||
            (gethostname(own, sizeof own - 1) == 0 && strcasecmp(host, own) == 0));
}
