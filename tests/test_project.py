"""The documents, the completion scripts and the layout agree with the program."""

import collections
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from support import CPROF, ROOT, TESTDATA, Case

MAY_INCLUDE = {"util": [], "profile": ["util"], "input": ["profile"], "symbols": ["profile"],
               "load": ["input", "symbols"], "query": ["profile"], "compare": ["query"], "encode": ["profile"],
               "options": ["load", "query", "encode"], "report": ["options", "compare"], "page": ["report"],
               "command": ["page"], "tui": ["command"], "shell": ["tui"], "web": ["command"], "cli": ["shell", "web"]}
FRONT_ENDS = {"tui", "shell", "web", "cli"}


def reachable(folder):
    return {folder}.union(*map(reachable, MAY_INCLUDE[folder]))


def anchors(page: Path) -> set[str]:
    """The names by which GitHub links to the page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class Project(Case):
    def flags(self):
        flags = re.findall(r"(?m)^  (-\w+)", self.text("-help"))
        self.assertGreater(len(flags), 80)
        return flags

    def test_the_man_page_has_every_report_and_option(self):
        page = (ROOT / "man/cprof.1").read_text()
        entries = " ".join(re.findall(r"(?m)^\.TP\n(.*)", page))
        described = set(re.findall(r"\\(-\w+)", entries))
        self.assertEqual(set(self.flags()) ^ described, set())

    def test_the_readme_examples_print_what_it_shows(self):
        examples = re.findall(r"(?m)^    \$ (.*)\n((?:    (?!\$ ).*\n)*)", (ROOT / "README.md").read_text())
        self.assertGreater(len(examples), 5)
        for name in ("cpu.pb.gz", "cpu-fixed.pb.gz", "heap.pb.gz", "wordcount/main.go"):
            Path(name).parent.mkdir(exist_ok=True)
            shutil.copyfile(TESTDATA / "go" / name, name)
        env = self.env | {"PATH": f"{Path(CPROF).parent}:{self.env['PATH']}"}
        for command, shown in examples:
            output = subprocess.check_output(command, shell=True, env=env, text=True).expandtabs(4)
            for line in shown.splitlines():
                if line.strip() != "...":
                    self.assertIn(line[4:], output.splitlines(), command)

    def test_links_lead_somewhere(self):
        for page in (ROOT / "README.md", ROOT / "NEWS.md", *ROOT.glob("docs/*.md")):
            for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
                path = page.parent / (target or page.name)
                self.assertTrue(path.exists(), f"{page.name}: {target}")
                if anchor:
                    self.assertIn(anchor, anchors(path), f"{page.name}: {target}")

    def test_folders_depend_only_downward(self):
        for source in ROOT.glob("src/**/*.[ch]"):
            allowed = reachable(source.relative_to(ROOT / "src").parts[0]) | {"proto", "assets"}  # generated
            self.assertLessEqual(set(re.findall(r'#include "(\w+)/', source.read_text())), allowed, source)

    def test_no_folder_has_more_than_25_c_files(self):
        counts = collections.Counter(source.parent for source in ROOT.glob("src/**/*.c"))
        self.assertLessEqual(max(counts.values()), 25, counts.most_common(1))

    def test_lower_layers_neither_print_nor_exit(self):
        printing = re.compile(r"(?<!format\()\b(stderr|stdout|printf|puts|perror|_?exit)\b *[(,)]")
        found = {str(source.relative_to(ROOT / "src")) for source in ROOT.glob("src/**/*.[ch]")
                 if printing.search(source.read_text())}
        self.assertEqual({name for name in found if name.split("/")[0] not in FRONT_ENDS},
                         {"command/console.c", "util/os/memory.c"})

    def test_nothing_needs_a_float_wider_than_a_double(self):
        """On Apple's arm64 there is none. util/amount.h has a number that is wide everywhere."""
        wide = re.compile(r"long double|_Float(64x|128)|__float(80|128)|LDBL_|strtold|%[-+\d.*]*L[aefg]"
                          r"|\b(\d+\.\d*|\d+e-?\d+|0x[\da-f.]+p-?\d+)L\b"
                          r"|(\b|_)(fabs|floor|ceil|l*round|trunc|sqrt|pow|exp|log|fma|fmax|fmin|fmod)l\(")
        for source in (*ROOT.glob("src/**/*.[ch]"), *ROOT.glob("tests/*/*.[ch]")):
            self.assertIsNone(wide.search(source.read_text()), source)

    def test_bash_completion(self):
        def complete(*words):
            script = (f"{self.text('-completion=bash')}\nCOMP_WORDS=(cprof {' '.join(words)}) COMP_CWORD={len(words)}\n"
                      '_cprof; echo "${COMPREPLY[@]}"')
            return subprocess.check_output(["bash", "-c", script], text=True).split()

        self.assertEqual(complete("-nodef"), ["-nodefraction"])
        self.assertEqual(complete("-format", "=", "j"), ["json"])
        self.assertEqual(complete("-color", "="), ["auto", "always", "never"])
        self.assertEqual(complete("cpu"), [])
        self.assertEqual(set(self.flags()) - set(complete("-")), {"-completion"})

    def test_zsh_completion_has_every_flag(self):
        listed = re.findall(r"(?m)^    '\*(-\w+)", self.text("-completion=zsh"))
        self.assertEqual(set(self.flags()) - set(listed), {"-completion"})


if __name__ == "__main__":
    unittest.main()
