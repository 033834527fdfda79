#include "cli/args.h"
#include "command/help.h"

void write_usage(struct out *out)
{
    out_puts(out,
             "cprof shows where a program spends its time or memory.\n"
             "\n"
             "  What is slow?           cprof -summary cpu.prof\n"
             "                          cprof -top cpu.prof\n"
             "                          cprof -list main.parse cpu.prof\n"
             "                          cprof -flamegraph cpu.prof > flame.svg\n"
             "  What leaks?             cprof -trend -watch localhost:6060/debug/pprof/heap\n"
             "  Which instance is odd?  cprof -breakdown=source profiles/\n"
             "  What waits?             cprof -top -own -focus=checkout trace.out\n"
             "  Did it regress?         cprof -compare -fail_if='flat>10%' old.prof new.prof\n"
             "  Explore at a prompt:    cprof cpu.prof\n"
             "  On the whole screen:    cprof -tui cpu.prof\n"
             "  In a browser:           cprof -http=: cpu.prof\n"
             "\n"
             "Usage: cprof [-REPORT] [OPTIONS] [BINARY] SOURCE...\n"
             "A source is a file, - for standard input, a directory, an @file of names, or a URL.\n"
             "Several sources are summed. Flags may come anywhere, with one dash or two.\n"
             "\n");
    help_tables(out, HELP_FLAGS);
    out_puts(out, "\nShorthands:\n");
    for (size_t i = 0; i < shorthand_count; i++) {
        const struct shorthand *shorthand = &shorthand_table[i];
        AUTO_FREE char *flag = mem_printf("-%s", shorthand->name);
        AUTO_FREE char *meaning = mem_printf("-sample_index=%s%s", shorthand->sample_type,
                                             shorthand->mean ? " -mean" : "");
        help_line(out, flag, meaning);
    }
    out_puts(out, "\nAbout cprof:\n");
    help_line(out, "-help", "Print this text");
    help_line(out, "-version", "Print the version");
    help_line(out, "-completion=SHELL", "Print the completion script for bash or zsh");
    out_puts(out,
             "\nExit status: 0 done, 1 a -fail_if rule tripped, 2 an error, 3 a rule is unsure.\n"
             "The reference is 'man cprof'.\n");
}
