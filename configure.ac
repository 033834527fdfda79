AC_INIT([cprof], [1.1.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([.build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall])
AM_SILENT_RULES([yes])

: "${CFLAGS=-O2 -g}"
AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_SYS_LARGEFILE
PKG_PROG_PKG_CONFIG
AM_CONDITIONAL([NATIVE_BUILD], [test "$cross_compiling" != yes])

AC_COMPILE_IFELSE([AC_LANG_SOURCE([[extern char fits[sizeof(void *) >= 8 ? 1 : -1];]])], [],
  [AC_MSG_ERROR([cprof needs a 64-bit system, and $CC compiles for a 32-bit one])])

AC_ARG_ENABLE([static],
  [AS_HELP_STRING([--enable-static], [link every library in, the optional ones too])])
AS_IF([test "$enable_static" = yes], [
  AC_DEFINE([STATIC_BUILD], [1], [Whether the program is linked statically.])
  LDFLAGS="$LDFLAGS -static"
  PKG_CONFIG="$PKG_CONFIG --static"
], [FEATURES=dlopen])

dnl Homebrew keeps readline and ncurses apart, because macOS has older libraries of those names.
AC_ARG_VAR([HOMEBREW_PREFIX], [where Homebrew is, on macOS])
AC_CHECK_DECL([__APPLE__], [
  : "${HOMEBREW_PREFIX:=$(brew --prefix 2>/dev/null || echo /opt/homebrew)}"
  folders=
  for folder in "$HOMEBREW_PREFIX/opt/readline" "$HOMEBREW_PREFIX/opt/ncurses" "$HOMEBREW_PREFIX"; do
    folders="$folders$folder/lib:"
    AS_IF([test -d "$folder/lib"],
      [CPPFLAGS="$CPPFLAGS -isystem $folder/include" LDFLAGS="$LDFLAGS -L$folder/lib"])
  done
  AC_DEFINE_UNQUOTED([LIBRARY_FOLDERS], ["$folders/usr/lib"], [Where macOS has optional libraries.])
  unicode_locale=en_US.UTF-8
], [unicode_locale=C.UTF-8])
AC_DEFINE_UNQUOTED([UNICODE_LOCALE], ["$unicode_locale"], [A UTF-8 locale that is always there.])

dnl What src/util/os does without, where it is missing.
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_CHECK_FUNCS([mallopt memfd_create memrchr pipe2 ppoll pthread_attr_setaffinity_np \
  sched_getaffinity])
AC_CHECK_MEMBER([struct stat.st_mtim], [],
  [AC_DEFINE([st_mtim], [st_mtimespec], [The name that macOS has for it.])],
  [#define _GNU_SOURCE
   #include <sys/stat.h>])

dnl One loop has a twin in AVX-512, which is chosen at run time by asking glibc 2.34 or later.
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <immintrin.h>
    #include <sys/platform/x86.h>]], [[return CPU_FEATURE_ACTIVE(AVX512_VBMI2);]])],
  [AC_DEFINE([HAVE_AVX512_DISPATCH], [1], [Whether AVX-512 can be chosen at run time.])])

dnl Only the warnings that this compiler knows.
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
WARN_CFLAGS=
saved_CFLAGS=$CFLAGS
for flag in -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla -Wwrite-strings -Wstrict-prototypes \
    -Wmissing-prototypes -Wimplicit-fallthrough -Wconversion -Wno-sign-conversion \
    -Wno-format-nonliteral -Wno-missing-field-initializers -Wno-enum-float-conversion; do
  CFLAGS="$saved_CFLAGS -Werror $WARN_CFLAGS $flag"
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([extern int x;])], [WARN_CFLAGS="$WARN_CFLAGS $flag"])
done
CFLAGS=$saved_CFLAGS
AS_IF([test "$enable_werror" = yes], [WARN_CFLAGS="$WARN_CFLAGS -Werror"])
AC_SUBST([WARN_CFLAGS])

dnl Required.
AC_CHECK_PROG([PROTOC_PLUGIN], [protoc-gen-c], [yes])
AS_IF([test -n "$PROTOC_PLUGIN"], [AC_CHECK_PROGS([PROTOC], [protoc])])
AC_CHECK_PROGS([PROTOC], [protoc-c])
dnl A release tarball holds the generated code.
AS_IF([test -z "$PROTOC" && test ! -f "$srcdir/proto/profile.pb-c.c"],
  [AC_MSG_ERROR([protoc with protoc-gen-c, or protoc-c, is missing (protobuf-c-compiler)])])
: "${PROTOC:=protoc}"
PKG_CHECK_MODULES([REQUIRED], [zlib libprotobuf-c libpcre2-8])
AS_IF([test "$enable_static" = yes], [LIBS="$($PKG_CONFIG --libs readline) $LIBS"])
dnl The libedit that macOS offers as readline has no rl_check_signals().
AC_CHECK_DECL([rl_check_signals], [],
  [AC_MSG_ERROR([GNU readline 7 or later is missing (libreadline-dev)])],
  [#include <stdio.h>
   #include <readline/readline.h>])
AC_SEARCH_LIBS([iconv_open], [iconv])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([log], [m])

dnl Optional. Each library sits behind one file, which has a twin that names the missing package.
dnl Most are loaded on first use, so the build needs only their headers.
AC_ARG_WITH([optional-libraries],
  [AS_HELP_STRING([--without-optional-libraries], [use only the four required libraries])])
missing=
dnl CPROF_OPTIONAL(name, header, a name that only a recent enough header declares,
dnl   the flags for a static link, Debian package, what it gives)
AC_DEFUN([CPROF_OPTIONAL], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [do without $6])], [],
    [AS_IF([test "$with_optional_libraries" = no], [with_$1=no], [with_$1=check])])
  found=no
  AS_IF([test "$with_$1" != no], [AC_CHECK_DECL([$3], [found=yes], [], [@%:@include <$2>])])
  AS_IF([test "$found,$enable_static" = yes,yes], [
    flags="$4"
    saved_LIBS=$LIBS LIBS="$flags $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM()], [test -n "$flags" || found=no], [found=no LIBS=$saved_LIBS])
  ])
  AS_IF([test "$with_$1,$found" = yes,no], [AC_MSG_ERROR([$1 is missing or too old ($5)])])
  AS_IF([test "$found" = no], [missing="$missing
  $6 ($5)"], [FEATURES="$FEATURES $1"])
  AM_CONDITIONAL([WITH_]m4_toupper([$1]), [test "$found" = yes])
])
AC_DEFUN([CPROF_LIBS], [$($PKG_CONFIG --silence-errors --libs $1)])

dnl Red Hat has libiberty's headers in no folder of their own.
AC_CHECK_HEADER([libiberty/demangle.h], [demangle_h=libiberty/demangle.h], [demangle_h=demangle.h])
AC_DEFINE_UNQUOTED([DEMANGLE_HEADER], [<$demangle_h>], [The header of libiberty's demanglers.])

CPROF_OPTIONAL([isal], [isa-l/igzip_lib.h], [isal_inflate], [-lisal], [libisal-dev], [faster gzip])
CPROF_OPTIONAL([zstd], [zstd.h], [ZSTD_decompressStream], [-lzstd], [libzstd-dev], [zstd input])
CPROF_OPTIONAL([lz4], [lz4frame.h], [LZ4F_decompress], [-llz4], [liblz4-dev], [LZ4 input])
CPROF_OPTIONAL([curl], [curl/curl.h], [curl_multi_poll], [CPROF_LIBS([libcurl])],
  [libcurl4-openssl-dev], [fetching URLs])
CPROF_OPTIONAL([yajl], [yajl/yajl_parse.h], [yajl_config], [CPROF_LIBS([yajl])],
  [libyajl-dev], [JSON input])
CPROF_OPTIONAL([elfutils], [elfutils/libdw.h], [dwarf_cu_info], [CPROF_LIBS([libdw])],
  [libdw-dev], [symbols from binaries])
CPROF_OPTIONAL([libiberty], [$demangle_h], [cplus_demangle_v3_components], [-liberty],
  [libiberty-dev], [demangling])
CPROF_OPTIONAL([microhttpd], [microhttpd.h], [MHD_get_connection_values_n],
  [CPROF_LIBS([libmicrohttpd])], [libmicrohttpd-dev], [the web server])
CPROF_OPTIONAL([ncursesw], [curses.h], [BUTTON5_PRESSED], [CPROF_LIBS([ncursesw])],
  [libncurses-dev], [the full-screen view])
AC_SUBST([FEATURES])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
AS_IF([test -n "$missing"], [AC_MSG_NOTICE([building without:$missing])])
