/*
 * A profile may come from anyone and name any file, such as a private key. So only what is plainly
 * source code is shown. Formats in which settings and passwords are kept are not on the list.
 */
#include <strings.h>

#include "symbols/source/text.h"
#include "util/path.h"

/* Case does not matter. */
static const char extensions[] =
    /* C and its family, GPUs, assembly and hardware */
    "c h cc cp cpp cxx c++ hh hp hpp hxx h++ tcc tpp txx ipp ixx icc inl inc def cppm ccm cxxm m "
    "mm "
    "cu cuh hip cl metal glsl hlsl wgsl ispc ino s asm nasm ll mlir td v sv svh vhd vhdl "
    /* Other compiled languages */
    "go rs zig d di nim cr odin swift mojo vala pas pp dpr adb ads f for f77 f90 f95 f03 f08 fpp "
    "cob cbl cpy hs lhs hsc ml mli mll mly re res sml chpl pony sol wat "
    /* The JVM, .NET and the BEAM */
    "java kt kts scala sc groovy gradle clj cljs cljc jsp cs csx cshtml razor fs fsx fsi vb erl "
    "hrl "
    "ex exs eex heex gleam "
    /* Scripts */
    "py pyw pyi pyx pxd pxi rb rake ru gemspec php phtml module theme hack pl pm t xs raku lua tcl "
    "r "
    "jl sh bash zsh fish ps1 awk el lisp lsp scm ss rkt dart gd bzl star cmake mk "
    /* The web, and templates */
    "js mjs cjs jsx ts mts cts tsx vue svelte astro coffee elm html htm ejs hbs pug erb haml slim "
    "builder jbuilder twig jinja jinja2 j2 mako tmpl gohtml templ qtpl "
    /* What generates code */
    "y yy ypp l lex rl peg g4 proto thrift";

static const char bare_names[] = "Makefile Rakefile Gemfile BUILD";

static bool is_listed(struct str word, const char *list)
{
    for (struct str rest = str_of(list), each; str_next_field(&rest, ' ', &each);)
        if (each.len == word.len && strncasecmp(each.ptr, word.ptr, word.len) == 0)
            return true;
    return false;
}

static bool lies_under(struct str path, struct str folders)
{
    for (struct str entry; folders.len && str_next_field(&folders, ':', &entry);) {
        AUTO_FREE char *given = str_dup(entry);
        AUTO_FREE char *folder = realpath(given, NULL);
        struct str rest = path;
        if (folder && str_consume(&rest, str_of(folder)) && (rest.ptr[0] == '/' || !folder[1]))
            return true;
    }
    return false;
}

bool source_is_code(const struct source_file *file, struct str source_path)
{
    /* A link called main.go may lead anywhere. */
    AUTO_FREE char *real = realpath(file->path, NULL);
    const struct str path = str_of(real), name = path_base(path);
    const char *dot = strrchr(name.ptr, '.');
    /* C++ libraries have headers without an extension, such as <vector>. */
    const bool named_so = dot ? dot > name.ptr && is_listed(str_of(dot + 1), extensions)
                              : is_listed(name, bare_names) || str_find(path, STR("/include/"));
    return real && (named_so || str_starts_with(source_line(file, 1), STR("#!")) ||
                    lies_under(path, source_path));
}
