"""Inputs large enough to reach each threaded path give what one thread gives, and what arithmetic does."""

import collections
import json
import os
import random
import tempfile
import unittest

from support import Case, Profile

SAMPLES = 20_000  # over two of the merge's chunks; with these stacks, enough frames for several workers


class Threads(Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.files, cls.flats = [], []
        for seed in range(3):
            rng, profile, flat = random.Random(seed), Profile(), collections.Counter()
            for _ in range(SAMPLES):
                names = [f"f{int(rng.paretovariate(0.7)) % 900}" for _ in range(16)]
                value = rng.randrange(1, 9)
                profile.add([tuple(names[:2]), *names[2:]], value, route=f"/{rng.randrange(5)}")
                flat[names[-1]] += value
            cls.files.append(profile.save(f"{folder.name}/{seed}"))
            cls.flats.append(flat)
        assert os.path.getsize(cls.files[0]) > 128 << 10, "too small for a second core to inflate it"

    def threaded(self, *args, **how):
        one, four = (self.data(*args, env={"CPROF_THREADS": count}, **how) for count in "14")
        self.assertEqual(one, four, args)
        return four

    def flat_values(self, *args):
        rows = json.loads(self.threaded("-top", "-format=json", "-nodefraction=0", *args))["rows"]
        return {row["name"]: row["flat"] for row in rows if row["flat"]}

    def test_a_merge_is_the_sum(self):
        self.assertEqual(self.flat_values(*self.files), sum(self.flats, collections.Counter()))

    def test_a_diff_of_two_lone_runs_merges_on_two_threads(self):
        new, old, _ = self.flats
        expected = {name: new[name] - old[name] for name in new | old if new[name] != old[name]}
        self.assertEqual(self.flat_values("-base", self.files[1], self.files[0]), expected)

    def test_reports(self):
        for report in "-tree", "-dot", "-peek=f1$", "-list=f2$", "-flamegraph":
            self.assertTrue(self.threaded(report, self.files[0]))

    def test_writing(self):
        self.threaded("-proto", self.files[0], "-output=copy")
        self.assertEqual(self.flat_values("copy"), self.flats[0])

    def test_comparing(self):
        sides = [f"-base={name}" for name in self.files[:2]] + self.files[1:]
        total = json.loads(self.threaded("-compare", "-show_noise", "-format=json", *sides))["total"]
        sums = [sum(flat.values()) for flat in self.flats]
        self.assertEqual((total["old"], total["new"]), ((sums[0] + sums[1]) / 2, (sums[1] + sums[2]) / 2))

    def test_the_shell_forks_between_threaded_reports(self):
        first, second = self.threaded(self.files[0], stdin=b"top\ntop | cat\n").split(b"Showing nodes")[1:]
        self.assertEqual(first, second)


if __name__ == "__main__":
    unittest.main()
