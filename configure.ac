AC_INIT([cprof], [1.0.0])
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

dnl Only the warnings that this compiler knows.
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
WARN_CFLAGS=
saved_CFLAGS=$CFLAGS
for flag in -Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla -Wwrite-strings -Wstrict-prototypes \
    -Wmissing-prototypes -Wimplicit-fallthrough -Wconversion -Wno-sign-conversion \
    -Wno-format-nonliteral -Wno-missing-field-initializers; do
  CFLAGS="$saved_CFLAGS -Werror $WARN_CFLAGS $flag"
  AC_COMPILE_IFELSE([AC_LANG_SOURCE([extern int x;])], [WARN_CFLAGS="$WARN_CFLAGS $flag"])
done
CFLAGS=$saved_CFLAGS
AS_IF([test "$enable_werror" = yes], [WARN_CFLAGS="$WARN_CFLAGS -Werror"])
AC_SUBST([WARN_CFLAGS])

dnl Required.
AC_CHECK_PROGS([PROTOC_C], [protoc-c])
AS_IF([test -z "$PROTOC_C"], [AC_MSG_ERROR([protoc-c is missing (protobuf-c-compiler)])])
PKG_CHECK_MODULES([REQUIRED], [zlib libprotobuf-c libpcre2-8])
AC_CHECK_HEADER([readline/readline.h], [], [AC_MSG_ERROR([readline is missing (libreadline-dev)])],
  [#include <stdio.h>])
AC_SEARCH_LIBS([readline], [readline], [], [AC_MSG_ERROR([readline is missing (libreadline-dev)])])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([log], [m])

dnl Optional. Each library sits behind one file, which has a twin that names the missing package.
dnl Most are loaded on first use, so the build needs only their headers.
AC_ARG_WITH([optional-libraries],
  [AS_HELP_STRING([--without-optional-libraries], [use only the four required libraries])])
missing=
dnl CPROF_OPTIONAL(name, header, Debian package, what it gives)
AC_DEFUN([CPROF_OPTIONAL], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [do without $4])], [],
    [AS_IF([test "$with_optional_libraries" = no], [with_$1=no], [with_$1=check])])
  AS_IF([test "$with_$1" != no], [AC_CHECK_HEADER([$2], [with_$1=yes],
    [AS_IF([test "$with_$1" = yes], [AC_MSG_ERROR([$2 is missing ($3)])], [with_$1=no])])])
  AS_IF([test "$with_$1" = no], [missing="$missing
  $4 ($3)"], [FEATURES="$FEATURES $1"])
  AM_CONDITIONAL([WITH_]m4_toupper([$1]), [test "$with_$1" = yes])
])
CPROF_OPTIONAL([isal], [isa-l/igzip_lib.h], [libisal-dev], [faster gzip])
CPROF_OPTIONAL([zstd], [zstd.h], [libzstd-dev], [zstd input])
CPROF_OPTIONAL([lz4], [lz4frame.h], [liblz4-dev], [LZ4 input])
CPROF_OPTIONAL([curl], [curl/curl.h], [libcurl4-openssl-dev], [fetching URLs])
CPROF_OPTIONAL([yajl], [yajl/yajl_parse.h], [libyajl-dev], [JSON input])
CPROF_OPTIONAL([elfutils], [elfutils/libdw.h], [libdw-dev], [symbols from binaries])
CPROF_OPTIONAL([libiberty], [libiberty/demangle.h], [libiberty-dev], [demangling])
CPROF_OPTIONAL([microhttpd], [microhttpd.h], [libmicrohttpd-dev], [the web server])
CPROF_OPTIONAL([ncursesw], [curses.h], [libncurses-dev], [the full-screen view])
AC_SUBST([FEATURES])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
AS_IF([test -n "$missing"], [AC_MSG_NOTICE([building without:$missing])])
