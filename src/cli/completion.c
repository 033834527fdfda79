/* Completion scripts for bash and zsh, from the tables of reports and options. */
#include "cli/args.h"

struct flag {
    const char *name, *help;
    const char *value; /* NULL if it takes none */
    const struct choice *choices;
    bool is_path;
};

typedef VEC(struct flag) flag_vec;

static void list_flags(flag_vec *flags)
{
    for_each_report (kind)
        vec_push(flags, (struct flag){kind->name, kind->help, kind->argument});
    for_each_option (option) {
        if (option->type != OPTION_SWITCHES) {
            vec_push(flags, (struct flag){option->name, option->help,
                                          option->may_stand_alone ? NULL : option->value,
                                          option->choices, option_is_path(option)});
            continue;
        }
        for_each_choice (choice, option)
            if (choice->help)
                vec_push(flags, (struct flag){choice->name, choice->help});
    }
    for (size_t i = 0; i < shorthand_count; i++)
        vec_push(flags, (struct flag){shorthand_table[i].name, "Show this sample type"});
    vec_push(flags, (struct flag){"help", "List the reports and options"});
    vec_push(flags, (struct flag){"version", "Print the version"});
}

static void write_choices(const struct flag *flag, struct out *out)
{
    for_each_choice (choice, flag)
        out_printf(out, "%s%s", choice == flag->choices ? "" : " ", choice->name);
}

static void write_bash(const flag_vec *flags, struct out *out)
{
    out_puts(out,
             "# bash completion for cprof\n"
             "_cprof() {\n"
             "    local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]} words=\n"
             "    # bash makes three words of -name=value.\n"
             "    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}\n"
             "    [[ $word == = ]] && word=\n"
             "    case ${flag/#--/-} in\n");
    vec_for_each (flag, flags) {
        if (flag->choices) {
            out_printf(out, "    -%s) words='", flag->name);
            write_choices(flag, out);
            out_puts(out, "' ;;\n");
        }
    }
    out_puts(out, "    *) [[ $word == -* ]] && word=${word/#--/-} words='");
    vec_for_each (flag, flags)
        out_printf(out, "\n        -%s", flag->name);
    out_puts(out, "' ;;\n"
                  "    esac\n"
                  "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
                  "}\n"
                  "complete -o default -F _cprof cprof\n");
}

/* Inside single quotes, in a specification for _arguments. */
static void write_zsh_text(const char *text, struct out *out)
{
    for (; *text; text++) {
        if (*text == '\'')
            out_puts(out, "'\\''");
        else
            out_printf(out, "%s%c", strchr("[]:", *text) ? "\\" : "", *text);
    }
}

static void write_zsh(const flag_vec *flags, struct out *out)
{
    out_puts(out, "#compdef cprof\n_arguments -S \\\n");
    vec_for_each (flag, flags) {
        out_printf(out, "    '*-%s%s[", flag->name, flag->value ? "=" : "");
        write_zsh_text(flag->help, out);
        out_char(out, ']');
        if (flag->value) {
            out_char(out, ':');
            write_zsh_text(flag->value, out);
            out_puts(out, flag->choices ? ":(" : flag->is_path ? ":_files" : ": ");
            write_choices(flag, out);
            out_puts(out, flag->choices ? ")" : "");
        }
        out_puts(out, "' \\\n");
    }
    out_puts(out, "    '*:profile:_files'\n");
}

bool write_completion(struct out *out, const char *shell, struct error *err)
{
    if (strcmp(shell, "bash") != 0 && strcmp(shell, "zsh") != 0)
        return fail(err, "completion: '%s' is not one of bash, zsh", shell);
    AUTO_VEC flag_vec flags = {0};
    list_flags(&flags);
    (shell[0] == 'b' ? write_bash : write_zsh)(&flags, out);
    return true;
}
