"""Reading profile.proto, sound or damaged, and merging many."""

import gzip
import os
import random
import unittest
from pathlib import Path

from support import Case, Profile, encode, simple, varint

STACKS = {"main parse lex": 30, "main parse>peek": 20, "main": 5}
ROWS = {"lex": ("30ms", "30ms"), "peek": ("20ms", "20ms"), "main": ("5ms", "55ms"), "parse": ("0", "50ms")}


def example():
    profile = Profile().set(9, 10**18)
    for stack, value in STACKS.items():
        profile.add(stack, value)
    return profile


class Encodings(Case):
    def test_plain_gzipped_and_in_several_members(self):
        data = example().encode()
        members = b"".join(map(gzip.compress, (data[:50], b"", data[50:])))
        for content in (data, gzip.compress(data), members, gzip.compress(gzip.compress(data))):
            Path("p").write_bytes(content)
            self.assertEqual(self.rows("p"), ROWS)

    def test_standard_input_and_pipes(self):
        data = gzip.compress(example().encode())
        for name in ("-", "/dev/stdin"):
            self.assertEqual(self.rows(name, stdin=data), ROWS)
        self.assertEqual(self.flat("/dev/stdin", simple("p", {"x": 1}), stdin=data)["lex"], "30ms")

    def test_fields_in_any_order(self):
        for seed in range(10):
            profile = example().set(99, b"unknown").set(98, 7)
            random.Random(seed).shuffle(profile.fields)
            self.assertEqual(self.rows(profile.save("p")), ROWS)

    def test_large_ids_and_unpacked_lists(self):
        profile = Profile()
        big, name = 2**64 - 1, profile.string("far")
        profile.set(5, encode((1, 2**40), (2, name)))
        profile.set(4, encode((1, big), (4, encode((1, 2**40)))))
        profile.set(2, encode((1, big), (1, [profile.location("near")]), (2, 9)))
        self.assertEqual(self.rows(profile.save("p")), {"far": ("9ms", "9ms"), "near": ("0", "9ms")})

    def test_drop_frames_and_keep_frames(self):
        profile = Profile().add("main alloc grow", 5).add("main lex", 7).add("main lookup", 1)
        profile.set(7, "alloc|l.*|mai").set(8, "lex").save("p")
        self.assertEqual(self.flat("p"), {"main": "6ms", "lex": "7ms"})
        self.assertEqual(self.flat("-all_frames", "p"), {"grow": "5ms", "lex": "7ms", "lookup": "1ms"})

    def test_a_bad_drop_frames_pattern_drops_nothing(self):
        path = example().set(7, "lex[").save("p")
        self.assertEqual(self.rows(path), ROWS)
        self.assertIn(b"drop_frames", self.cprof("-top", path).stderr)


class Damage(Case):
    def test_each_fault_is_named(self):
        data = example().encode()
        zipped = gzip.compress(data)
        cases = [
            (b"", "empty"),
            (zipped[:-20], "cut short"),
            (zipped[:-8] + bytes(4) + zipped[-4:], "data check"),
            (zipped + b"more", "junk"),
            (data[:-3], "cut short"),
            (data + b"\x60" + b"\x80" * 10 + b"\1", f"offset {len(data)}: a varint is longer"),
            (data + b"\x12" + varint(2**60), "limit"),
            (data + encode((2, 1)), "wire type"),
            (data * 2, "concatenated"),
            (encode((6, b"x")) + data, "first entry"),
            (data + encode((5, encode((1, 50), (2, 999)))), "string index 999"),
            (data + encode((5, encode((1, 50), (2, -1)))), "negative"),
            (data + encode((5, encode((1, 1)))), "two functions have the id 1"),
            (data + encode((4, encode((3, 1)))), "reserved id 0"),
            (data + encode((2, encode((1, [77]), (2, [1])))), "location 77"),
            (data + encode((2, encode((1, [0]), (2, [1])))), "location 0"),
            (data + encode((4, encode((1, 50), (4, encode((1, 2**50)))))), f"function {2**50}"),
            (data + encode((2, encode((1, [1]), (2, [1, 2])))), "2 values, but there are 1"),
            (data + encode((2, encode((1, b"\1" * (2**22 + 1)), (2, [1])))), "deeper than the limit"),
        ]
        for content, cause in cases:
            with self.subTest(cause):
                Path("bad.prof").write_bytes(content)
                self.refused("-top", "bad.prof", saying=["bad.prof", cause])

    def test_a_missing_file_is_not_tried_as_a_url(self):
        self.refused("-top", "nothing.prof", saying="nothing.prof: No such file")

    def test_a_million_frames_deep(self):
        profile = Profile()
        ids = bytes(profile.location(f"f{i}") for i in range(100)) * 10000
        profile.set(2, encode((1, ids), (2, [7]))).save("p")
        self.assertEqual({cum for _, cum in self.rows("p").values()}, {"7ms"})


class Merging(Case):
    def test_files_directories_and_lists(self):
        for number in range(40):
            simple(f"runs/{number % 3}/{number}.prof", {"main a": 1, f"main b{number % 2}": 2})
        Path("runs/.hidden").write_text("not a profile")
        Path("list").write_bytes(b"\xef\xbb\xbfruns/0\r\n\r\n# a comment\r\nruns/1  \r\nruns/2")
        for sources in (["runs"], ["@list"], sorted(map(str, Path().glob("runs/*/*")))):
            self.assertEqual(self.flat(*sources), {"a": "40ms", "b0": "40ms", "b1": "40ms"})
        os.mkdir("none")
        self.refused("-top", "none", saying="no files")

    def test_one_bad_input_fails_the_run_unless_skipped(self):
        simple("good", {"a": 1})
        Path("bad").write_bytes(b"\x1f\x8b\x08")
        self.refused("-top", "good", "bad", "missing", saying="bad:")
        self.assertEqual(self.flat("-skip_bad", "good", "bad", "missing", "good"), {"a": "2ms"})
        self.assertIn(b"skipped 2 of 3", self.cprof("-top", "-skip_bad", "good", "bad", "missing").stderr)
        self.assertEqual(self.cprof("-top", "-skip_bad", "bad").returncode, 2)

    def test_incompatible_profiles_are_both_named(self):
        simple("cpu.prof", {"a": 1})
        simple("mem.prof", {"a": 1}, "space/bytes")
        for arguments in (["cpu.prof", "mem.prof"], ["-base", "cpu.prof", "mem.prof"]):
            self.refused("-top", *arguments, saying=["cpu.prof", "mem.prof", "cpu/milliseconds", "space/bytes"])

    def test_the_common_sample_types_stay_in_the_finest_unit(self):
        simple("ms", {"a": (9, 7, 0), "b": (9, 1, 10)}, "extra/count", "samples/count", "cpu/milliseconds")
        simple("us", {"b": (10, 500)}, "samples/count", "cpu/microseconds")
        for order in (["ms", "us"], ["us", "ms"]):
            self.assertEqual(self.flat("-sample_index=samples", *order), {"a": "7", "b": "11"})
            self.assertEqual(self.flat("-sample_index=cpu", *order), {"b": "10.50ms"})

    def test_repeated_bases_add_up(self):
        one, two, new = (simple(name, {"a": value}) for name, value in (("1", 10), ("2", 20), ("3", 100)))
        self.assertEqual(self.flat("-base", one, "-base", two, new), {"a": "70ms"})

    def test_proto_is_both_map_and_reduce(self):
        files = [simple(f"p{i}", {"main a": i + 1, f"main f{i}": 2}, seconds=1) for i in range(6)]
        self.data("-proto", "-output=left", *files[:2])
        self.data("-proto", "-output=right", *files[2:])
        self.assertEqual(self.text("-raw", "left", "right"), self.text("-raw", *files))
        self.assertEqual(self.flat("left", "right")["a"], "21ms")

    def test_proto_leaves_out_what_was_filtered(self):
        Profile().add("main public", 1, user="ann").add("main secret", 1, route="x").save("p")
        data = gzip.decompress(self.data("-proto", "-ignore=secret", "-taghide=user", "p"))
        self.assertEqual([word in data for word in (b"public", b"secret", b"ann")], [True, False, False])


if __name__ == "__main__":
    unittest.main()
