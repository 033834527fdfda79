#include "query/own/evidence.h"

#include <ctype.h>

#include "profile/names.h"
#include "util/path.h"

/* Each list has a space before and after every word. */

static const char go_standard[] =
    " archive arena bufio bytes cmp compress container context crypto database debug embed "
    "encoding errors expvar flag fmt go hash html image index internal io iter log maps math mime "
    "net os path plugin reflect regexp runtime slices sort strconv strings structs sync syscall "
    "testing text time unicode unique unsafe vendor weak ";
static const char go_libraries[] = " golang.org google.golang.org gopkg.in go.uber.org k8s.io "
                                   "sigs.k8s.io go.opentelemetry.io go.etcd.io gorm.io ";

static const char jvm_standard[] = " java javax jdk sun com.sun com.oracle org.graalvm org.w3c "
                                   "org.xml kotlin kotlinx scala clojure groovy android ";
static const char jvm_libraries[] =
    " akka androidx ch.qos com.amazonaws com.fasterxml com.google com.mongodb com.mysql "
    "com.squareup com.typesafe com.zaxxer io.grpc io.ktor io.lettuce io.micrometer io.micronaut "
    "io.netty io.opentelemetry io.prometheus io.quarkus io.reactivex io.undertow io.vertx jakarta "
    "junit net.bytebuddy okhttp3 okio org.apache org.codehaus org.eclipse org.glassfish org.gradle "
    "org.h2 org.hibernate org.jboss org.junit org.mockito org.mozilla org.openjdk org.postgresql "
    "org.slf4j org.springframework org.vertx org.xnio reactor redis.clients software.amazon ";

/* The outermost namespaces of C++, and Rust's crates. */
static const char native_standard[] = " std core alloc hashbrown panic_unwind __gnu_cxx ";
static const char native_libraries[] =
    " absl actix_web anyhow axum backtrace base64 benchmark boost bytes Eigen criterion "
    "crossbeam_channel crossbeam_deque crossbeam_epoch fmt folly futures_util google grpc "
    "grpc_core h2 hyper indexmap itertools memchr mio nlohmann parking_lot parking_lot_core rand "
    "rayon rayon_core regex regex_automata rustls serde serde_json smallvec spdlog tbb tcmalloc "
    "testing tokio tonic tower tracing tracing_core v8 ";
/* Those of the C library that show up in profiles, for when nothing says where they came from. */
static const char c_library[] =
    " accept accept4 aligned_alloc atoi calloc cfree clock_gettime clock_nanosleep clone clone3 "
    "close connect cos epoll_pwait epoll_wait exit exp fclose fflush fgets fopen fprintf fputs "
    "fread free fsync fwrite gettimeofday ioctl log madvise malloc malloc_consolidate memchr "
    "memcmp memcpy memmove memset mmap munmap nanosleep open poll posix_memalign pow pread printf "
    "puts pwrite qsort qsort_r rand random read realloc recv recvfrom recvmsg sched_yield select "
    "send sendmsg sendto sin snprintf sprintf sqrt sscanf start_thread strchr strcmp strcpy strdup "
    "strlen strncmp strstr strtod strtol syscall sysmalloc usleep vfprintf vsnprintf write writev ";

/* py-spy cuts a path down to the module's, so only the module's name is left to go by. */
static const char python_modules[] =
    " _collections_abc _weakrefset abc argparse ast asyncio base64 bisect codecs collections "
    "concurrent configparser contextlib copy csv ctypes dataclasses datetime decimal difflib dis "
    "email encodings enum fnmatch fractions functools genericpath gettext glob gzip hashlib heapq "
    "hmac html http importlib inspect ipaddress json linecache locale logging multiprocessing os "
    "pathlib pickle pkgutil platform posixpath pprint queue random re runpy selectors shutil site "
    "socket socketserver sqlite3 sre_compile sre_parse ssl statistics string subprocess tarfile "
    "tempfile textwrap threading tokenize traceback typing unittest urllib uuid warnings weakref "
    "wsgiref xml zipfile "
    "_pytest aiohttp anyio boto3 botocore celery click django fastapi flask gevent google grpc "
    "gunicorn httpcore httpx jax jinja2 matplotlib numpy pandas PIL pkg_resources pluggy psycopg "
    "psycopg2 pydantic pygments redis requests rich scipy sklearn sqlalchemy starlette tensorflow "
    "textual torch tornado typing_extensions urllib3 uvicorn werkzeug yaml ";

static const char foreign_folders[] =
    " .cargo .conan .conan2 .gradle .julia .m2 .rustup .yarn _deps c++ dist-packages gems "
    "node_modules rustc rustlib site-packages subprojects sysdeps third-party third_party "
    "thirdparty vcpkg_installed vendor ";
static const char *const foreign_starts[] = {
    "<",          "node:",         "ext:",          "bun:",
    "external/",  "/usr/include/", "/usr/lib/gcc/", "/usr/local/include/",
    "/rust/deps", "library/std/",  "library/core/", "library/alloc/",
    "src/libstd", "src/libcore",   "src/liballoc",  "chrome-extension:",
};

static const char *const system_folders[] = {
    "/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/", "/usr/local/lib/", "/nix/store/", "/System/",
};
static const char runtime_binaries[] =
    " bun deno dotnet java ld libc libcoreclr libdl libgcc_s libjava libjemalloc libjvm libm "
    "libnode libprofiler libpthread libpython libruby libstdc++ libtcmalloc node perl php python "
    "ruby vmlinux vmlinuz ";

static bool list_has(const char *list, struct str word)
{
    if (!word.len || memchr(word.ptr, ' ', word.len))
        return false;
    const char *at;
    for (struct str rest = str_of(list); (at = str_find(rest, word));
         rest = str_between(at + 1, str_end(rest)))
        if (at[-1] == ' ' && at[word.len] == ' ')
            return true;
    return false;
}

static bool starts_with_any(struct str text, const char *const *starts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (str_starts_with(text, str_of(starts[i])))
            return true;
    return false;
}

/* All before the first of the `stops`. */
static struct str up_to(struct str text, const char *stops)
{
    size_t length = 0;
    while (length < text.len && !strchr(stops, text.ptr[length]))
        length++;
    return str_take(text, length);
}

enum language file_language(struct str file)
{
    const char *dot = memrchr(file.ptr, '.', file.len);
    const struct str extension = dot ? up_to(str_between(dot + 1, str_end(file)), "?#") : STR("");
    if (str_is(extension, "go"))
        return LANGUAGE_GO;
    if (list_has(" java kt scala groovy clj ", extension))
        return LANGUAGE_JVM;
    if (list_has(" py pyx js mjs cjs jsx ts mts tsx php rb ", extension) ||
        str_starts_with(file, STR("node:")))
        return LANGUAGE_SCRIPT;
    return dot || up_to(file, "/\\<:").len < file.len ? LANGUAGE_NATIVE : LANGUAGE_UNKNOWN;
}

/* Go's module cache and -trimpath both write a dependency's folder as name@v1.2.3. */
static bool is_module_version(struct str folder)
{
    const char *at = str_find(folder, STR("@v"));
    return at && at + 2 < str_end(folder) && isdigit((unsigned char)at[2]);
}

static bool is_interpreter_library(struct str parent, struct str folder)
{
    if (str_is(folder, "Lib"))
        return str_starts_with(parent, STR("Python"));
    return list_has(" lib lib64 share ", parent) &&
           list_has(" python pypy ruby julia ", up_to(folder, "0123456789"));
}

bool file_is_foreign(struct str file)
{
    file = path_trimmed(file, STR(""), STR(""));
    if (starts_with_any(file, foreign_starts, COUNT_OF(foreign_starts)))
        return true;
    if (str_ends_with(file, STR(".py")) && list_has(python_modules, up_to(file, "/.")))
        return true;
    struct str parent = STR("");
    for (struct str folder; (folder = up_to(file, "/\\")).len < file.len; parent = folder) {
        if (list_has(foreign_folders, folder) || is_module_version(folder) ||
            is_interpreter_library(parent, folder))
            return true;
        file = str_drop(file, folder.len + 1);
    }
    /* What remains is the file's own name. A package's launcher has no extension. */
    return str_is(file, "_testmain.go") ||
           (str_is(parent, "bin") && !memchr(file.ptr, '.', file.len));
}

bool binary_is_foreign(struct str path)
{
    const struct str base = path_base(path);
    if (str_starts_with(path, STR("[")) || str_find(base, STR(".ko")))
        return true;
    if (list_has(runtime_binaries, up_to(base, "-.0123456789")))
        return true;
    const bool is_library = str_find(base, STR(".so")) || str_find(base, STR(".dylib"));
    return is_library && (starts_with_any(path, system_folders, COUNT_OF(system_folders)) ||
                          file_is_foreign(path));
}

struct str file_within_name(struct str name)
{
    if (str_consume(&name, STR("py::"))) {
        const struct str function = up_to(name, ":");
        return str_drop(name, function.len + 1);
    }
    const char *frozen = str_find(name, STR(" (<"));
    if (frozen)
        return str_between(frozen + 2, str_end(name));
    const char *space = memrchr(name.ptr, ' ', name.len);
    struct str file = space ? str_between(space + 1, str_end(name)) : STR("");
    str_consume(&file, STR("("));
    if (str_starts_with(file, STR("node:")))
        return file;
    str_consume(&file, STR("file:"));
    file = up_to(file, ":)");
    return file_language(file) == LANGUAGE_SCRIPT ? file : STR("");
}

/* Whether the list has the first element of the name's package, or the first two. */
static bool jvm_package_in(const char *list, struct str name)
{
    /* Older perf agents write a class as its descriptor, Ljava/util/List;. */
    if (name.len > 1 && name.ptr[0] == 'L' && str_find(name, STR("::")))
        name = str_drop(name, 1);
    const struct str first = up_to(name, "./"), second = up_to(str_drop(name, first.len + 1), "./");
    if (!second.len)
        return false;
    AUTO_FREE char *both = mem_printf("%.*s.%.*s", STR_ARG(first), STR_ARG(second));
    return list_has(list, first) || list_has(list, str_of(both));
}

bool name_is_jvm(struct str name)
{
    static const char *const starts[] = {"java.", "java/", "Ljava/", "jdk.", "jdk/"};
    return str_ends_with(name, STR("_[j]")) || starts_with_any(name, starts, COUNT_OF(starts));
}

/* C reserves these for its implementation, and Rust's and C++'s runtimes keep to that. */
static bool is_reserved(struct str name)
{
    static const char *const starts[] = {"operator new", "operator delete", "pthread_", "_int_",
                                         "_dl_",         "_start",          "tcache_",  "_rjem_"};
    if (name.len > 1 && name.ptr[0] == '_' &&
        (name.ptr[1] == '_' || isupper((unsigned char)name.ptr[1])))
        return !str_starts_with(name, STR("_Z")) && !str_starts_with(name, STR("_R"));
    return starts_with_any(name, starts, COUNT_OF(starts)) || str_ends_with(name, STR("@plt"));
}

/* The namespace or crate, also after a return type as in "void std::sort<int>()". */
static struct str native_scope(struct str name)
{
    const struct str head = up_to(name, "<(");
    const char *space = memrchr(head.ptr, ' ', head.len);
    name = space ? str_between(space + 1, str_end(name)) : name;
    return str_find(name, STR("::")) ? name_package(name, STR("")) : STR("");
}

/* The compiler writes the functions of types, such as type:.eq.main.Item. */
static bool is_go_standard(struct str name)
{
    const struct str root = up_to(name, "./");
    if (str_starts_with(name, STR("type:")) || str_starts_with(name, STR("type..")))
        return true;
    /* The first test spares most names the second, which rules out io.example.App.run. */
    return root.len < name.len && !str_is(root, "main") && list_has(go_standard, root) &&
           str_equal(up_to(name_package(name, STR("")), "/"), root);
}

/* A module may have the name of a standard package, such as "database"; a full path tells. */
static bool lies_outside_go(struct str file)
{
    if (!str_starts_with(file, STR("/")))
        return false;
    for (const char *at; (at = str_find(file, STR("/src/")));) {
        file = str_between(at + strlen("/src"), str_end(file));
        if (list_has(go_standard, up_to(str_drop(file, 1), "/")))
            return false;
    }
    return true;
}

bool name_is_standard(struct str name, struct str file, enum language language)
{
    if (language == LANGUAGE_SCRIPT)
        return false;
    if (language == LANGUAGE_JVM)
        return jvm_package_in(jvm_standard, name);
    if (language == LANGUAGE_GO)
        return is_go_standard(name) && !lies_outside_go(file);
    /* Go's assembly routines have names such as memeqbody and runtime.memmove. */
    if (str_ends_with(file, STR(".s")))
        return !memchr(name.ptr, '.', name.len) || is_go_standard(name);
    if (list_has(native_standard, native_scope(name)) || is_reserved(name))
        return true;
    return str_starts_with(name, STR("System.")) || str_starts_with(name, STR("Microsoft.")) ||
           (language == LANGUAGE_UNKNOWN && is_go_standard(name));
}

bool name_is_well_known(struct str name, enum language language)
{
    if (language == LANGUAGE_JVM)
        return jvm_package_in(jvm_libraries, name);
    return list_has(native_libraries, native_scope(name)) ||
           list_has(go_libraries, up_to(name, "/")) || list_has(c_library, up_to(name, "@"));
}
