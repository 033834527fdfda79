"""Replays each fuzzer's seeds, and the inputs that once broke it: see tests/fuzz/run."""

import subprocess
import unittest
from pathlib import Path

from support import CPROF, TESTDATA, TIMEOUT, Case


class Replay(Case):
    def test_every_saved_input(self):
        folders = sorted((TESTDATA / "fuzz").iterdir())
        self.assertTrue(folders)
        for folder in folders:
            target, _, variant = folder.name.partition("-")
            with self.subTest(folder.name):
                env = {"FUZZ_FORMAT": "" if variant == "any" else variant, "FUZZ_TRIALS": "300",
                       "ASAN_OPTIONS": "intercept_tls_get_addr=0"}
                done = subprocess.run([Path(CPROF).parent / "tests/fuzz" / target, *folder.iterdir()], env=self.env | env,
                                      capture_output=True, timeout=TIMEOUT, check=False)
                self.assertEqual(done.returncode, 0, done.stderr.decode(errors="replace"))


if __name__ == "__main__":
    unittest.main()
