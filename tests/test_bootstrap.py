"""./bootstrap asks each package manager for what is missing. The managers here are stand-ins."""

import shutil
import subprocess
import unittest
from pathlib import Path

from support import ROOT, TIMEOUT, Case

# For each manager: the scripts that answer "make and readline are installed", and some of what it must then be asked.
MANAGERS = {
    "apt-get": ({"dpkg-query": "printf '%s install ok installed\\n' make libreadline-dev libcurl4-gnutls-dev"},
                "install -y", "libpcre2-dev"),
    "dnf": ({"rpm": 'test "$3" = make || test "$3" = readline-devel'}, "install -y", "pcre2-devel"),
    "apk": ({"apk": 'test "$1" != info || { echo make; echo readline-dev; exit 1; }'}, "add", "pcre2-dev"),
    "pacman": ({"pacman": 'test "$1" != -T || test "$2" = make || test "$2" = readline || exit 127'}, "-S", "pcre2"),
    "brew": ({"brew": 'test "$1" != --prefix || { pwd; exit; }'}, "install", "pcre2"),
}


class Bootstrap(Case):
    def prepare(self, scripts):
        """Runs it where these scripts are the only programs but the basic ones."""
        for folder in ("bin", "build"):
            shutil.rmtree(folder, ignore_errors=True)
        Path("bin").mkdir()
        Path("opt/readline").mkdir(parents=True, exist_ok=True)
        Path("configure").touch()
        shutil.copy(ROOT / "bootstrap", ".")
        for name in "awk cat dirname env grep ls mkdir rm sed uname".split():
            Path("bin", name).symlink_to(shutil.which(name))
        for name, body in (scripts | {"id": "echo 0"}).items():
            Path("bin", name).write_text(f"#!/bin/sh\n{body}\n")
            Path("bin", name).chmod(0o755)
        return subprocess.run(["./bootstrap", "prepare"], env={"PATH": str(self.folder / "bin")},
                              capture_output=True, text=True, timeout=TIMEOUT, check=False)

    def test_only_what_is_missing_is_installed(self):
        for manager, (scripts, verb, package) in MANAGERS.items():
            with self.subTest(manager):
                done = self.prepare(scripts | {manager: scripts.get(manager, "") + '\necho "$@" >asked'})
                self.assertEqual(done.returncode, 0, done.stderr)
                asked = Path("asked").read_text()
                self.assertTrue(asked.startswith(verb), asked)
                self.assertIn(package, asked.split())
                self.assertNotRegex(asked, r" (make|-|graphviz)\s|readline|libcurl4")

    def test_a_failure_is_shown(self):
        done = self.prepare({"apk": "echo no such package >&2; exit 1"})
        self.assertEqual(done.returncode, 2)
        self.assertIn("no such package", done.stderr)

    def test_an_unknown_system_gets_the_list(self):
        done = self.prepare({})
        self.assertEqual(done.returncode, 0)
        self.assertIn("libpcre2-dev", done.stderr)


if __name__ == "__main__":
    unittest.main()
