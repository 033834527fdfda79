"""Ordinary inputs are read rightly, cut ones say so, and the rest are named."""

import itertools
import marshal
import random
import re
import struct
import unittest
import zlib
from pathlib import Path

from support import Profile, encode, needs, simple
from test_inputs import FORMATS, MAP, SEEDS, InputCase


def goroutine(header, *functions):
    frames = "".join(f"{name}(0x1, 0x2)\n\t/srv/a.go:{10 + n} +0x19\n"
                     for n, name in enumerate(functions))
    return f"goroutine {header}\n{frames}\n"


class ReadingCase(InputCase):
    def warnings(self, *args):
        done = self.cprof("-top", "-symbolize=none", *args)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr.decode()


class Dumps(ReadingCase):
    MAIN = goroutine("1 [running]:", "main.main")

    def test_labels_after_the_state(self):
        file = self.save(self.MAIN + goroutine('2 [select, 3 minutes] {a: b, "c/d": "]: {"}:', "main.f")
                         + goroutine("3 gp=0x1 m=nil [select] {a: x/y.z}:", "main.f"))
        self.assertEqual(self.flat(file), {"main.main": "1", "main.f": "2"})
        tags = self.tags(file)
        self.assertEqual((tags["a"], tags["state"]), ({"b": 1, "x/y.z": 1}, {"select": 2, "running": 1}))
        self.assertEqual(self.flat("-tagfocus=c/d=^]: .$", file), {"main.f": "1"})

    def test_an_odd_header_never_gives_its_frames_to_the_goroutine_before(self):
        for header in "2 [select] <new>:", "2 [sel", "?? [select]:", "2 (select):", "2 [select]: x":
            file = self.save(self.MAIN + goroutine(header, "main.f"))
            self.assertEqual(self.rows(file), {"main.main": ("1", "1"), "main.f": ("1", "1")}, header)

    def test_what_a_log_says_afterwards_is_no_frame(self):
        file = self.save(self.MAIN + "goroutine 5 [pool] started\nclosed (code 2)\nmain.go:12 bye now\n")
        self.assertEqual(self.rows(file), {"main.main": ("1", "1")})
        self.assertEqual(self.warnings(file), "")

    def test_words_before_the_first_line_only(self):
        file = self.save("2027/01/02 10:00:00 stack:" + goroutine("7 [running]:", "main.f", "main.g"))
        self.assertEqual(self.rows(file), {"main.f": ("1", "1"), "main.g": ("0", "1")})

    def test_prefixes_without_a_blank_and_tabs_as_syslog_writes_them(self):
        dump = "goroutine 1 [running]:\nmain.f()\n\t/a.go:3 +0x1\n"
        for prefix, tab in ("app_1|", "\t"), ("Jan  2 10:00:00 web app[7]: ", "#011"):
            log = "".join(prefix + line.replace("\t", tab) for line in dump.splitlines(True))
            self.assertEqual(self.flat("-lines", self.save(log)), {"main.f /a.go:3": "1"})

    def test_anywhere_in_a_log_of_any_kind(self):
        for line in ("10:00:00 served in 12ms", '{"level":"info","n":1}', "step 1", "a;b 1 2",
                     "app 12 10.5: 3 GET:", "a line that rings\a"):
            for count in 2, 30000:
                file = self.save(f"{line}\n" * count + self.MAIN + goroutine("2 [select]:", "main.f"))
                self.assertEqual(self.flat(file), {"main.main": "1", "main.f": "1"}, line)

    def test_cut_in_a_header_or_a_frame(self):
        whole = self.MAIN + goroutine("2 [select]:", "main.f")
        for end in range(len(self.MAIN) + len("goroutine"), whole.rindex(".go:") + 4):
            self.assertIn("cut short", self.warnings(self.save(whole[:end])), whole[:end])
        for name in "go-dump.txt", "go-panic.txt":
            self.assertEqual(self.warnings(self.save((FORMATS / name).read_text().rstrip())), "")


class FoldedText(ReadingCase):
    def test_two_readings_are_left_to_the_user(self):
        file = self.save("main;Thread 1 100\nmain;Thread 2 300\n")
        self.refused("-top", file, saying=["-input_format=folded ", "-input_format=folded-diff"])
        self.assertEqual(self.flat("-input_format=folded", file), {"Thread 1": "100", "Thread 2": "300"})
        self.assertEqual(self.flat("-input_format=folded-diff", file), {"Thread": "397"})
        self.refused("-top", "-input_format=fold", file, saying=["'fold'", "folded, "])

    def test_evidence_decides(self):
        for text, want in [("m;T 1 5\nm;T 2 6\nm 7\n", {"T 1": "5", "T 2": "6", "m": "7"}),
                           ("T 1 5\nT 1;job 2 6\n", {"T 1": "5", "job 2": "6"}),
                           ("m;a 1 5\nm;a;b 2 9\n", {"a": "4", "b": "7"}),
                           ("m;a 1 5\nm;b 2 0\n", {"a": "4", "b": "-2"})]:
            self.assertEqual(self.flat(self.save(text)), want)
        many = self.save("".join(f"m;f{n} 1 5\n" for n in range(16)))
        self.assertEqual(set(self.flat(many).values()), {"4"})
        self.refused("-top", self.save("m;a 1 5\nm;b 2 0\nm;c 3\n"), saying=["line 3", "two counts"])

    def test_a_name_may_start_like_a_comment(self):
        file = self.save("# 2 of 3\n#note\n#1 pool;work 30\nmain;idle 50\n12\n")
        self.assertEqual(self.flat(file), {"work": "30", "idle": "50"})
        self.assertEqual(self.totals(file), [92])

    def test_other_text_that_ends_in_numbers(self):
        for text in ("Sat Jan  2 12:33:07 UTC 2027", "12", "listening on port 80\nready; took 3",
                     "GET / Mozilla/5.0 (X11; Linux) 200", "\033[1;32mall tests passed: 12"):
            self.refused("-top", self.save(text + "\n"), saying="no format")

    def test_places_in_names(self):
        for frame, want in [("total (app.py:11)", "total app.py:11"), ("total (app.py)", "total app.py"),
                            ("f (C:/a (x86)/b.py:3)", "f C:/a (x86)/b.py:3"),
                            ("block (2 levels) in f - /a b.rb:7", "block (2 levels) in f /a b.rb:7"),
                            *[(same, same) for same in ("f (inlined)", "f(a.py:3)", "to (10.0.0.1:80)")]]:
            self.assertEqual(self.flat("-lines", self.save(f"main;{frame} 5\n")), {want: "5"})
        self.assertEqual(self.flat(self.save("f (a.py:1) 2\nf (a.py:2) 3\n")), {"f": "5"})

    def test_cut_before_a_count(self):
        for text in "m;a 5\nm;b", "m;a 0 5\nm;c 1 0\nm;b 3":
            self.assertIn("cut short", self.warnings(self.save(text)))
            self.assertEqual(self.flat("input")["a"], "5")

    def test_what_cprof_writes_reads_back_the_same(self):
        names = ["main", "worker 1", "7", "#1 pool", "# note", "f (a.py:3)x", "g - a.rb:2", "<html>", "{main}",
                 "heap profile: 1: 2", "--- mutex:", "Error", "a b c", "w 7 1.5: cycles:", "heap_v2/1"]
        rng = random.Random(1)
        for _ in range(60):
            for side in "old", "new":
                profile = Profile("samples/count")
                for _ in range(rng.randint(1, 3)):
                    profile.add(rng.choices(names, k=rng.randint(0, 2)), rng.randint(1, 99))
                profile.save(side)
            for args in ["new"], ["-diff_base=old", "new"]:
                text = self.text("-folded", *args)
                self.assertEqual(self.rows(self.save(text)), self.rows(*args), text)
                self.assertEqual(self.text("-folded", "input").count("\n"), text.count("\n"))


class CutAndJoined(ReadingCase):
    CPU = struct.pack("<16Q", 0, 3, 0, 10000, 0, 5, 2, 0x400010, 0x400020, 2, 2, 0x400030, 0x400040, 0, 1, 0)

    def test_whole_files_get_no_warning(self):
        for name in "go-heap.txt go-goroutine.txt go-mutex.txt gperftools.cpu gperftools.heap jemalloc.heap".split():
            self.assertEqual(self.warnings(FORMATS / name), "", name)

    def test_text_cut_in_or_before_its_last_record(self):
        for name in "go-heap.txt", "go-goroutine.txt", "gperftools.heap", "jemalloc.heap":
            text = (FORMATS / name).read_text()
            last = list(re.finditer(r"(?m)^.*@ 0x", text))[-1]
            for end in last.start(), last.start() + 1, last.end() - 1:
                self.assertRegex(self.warnings(self.save(text[:end])), "^cprof: input: .*cut short", name)

    def test_go_text_cut_in_its_names(self):
        text = (FORMATS / "go-mutex.txt").read_text()
        self.assertIn("cut short", self.warnings(self.save(text[:text.rindex("+0x")])))

    def test_a_missing_trailer(self):
        for seed, trailer in ("thread/three", "--- Memory"), ("contention/cpp", "--- Memory"), ("java/heap", "0x"):
            text = (SEEDS / f"input-{seed}").read_text()
            self.assertIn("cut short", self.warnings(self.save(re.split(f"(?m)^ *{trailer}", text)[0])))
        for size, count in (8 * 9, 5), (8 * 11, 5), (8 * 13, 7):
            self.assertIn("cut short", self.warnings(self.save(self.CPU[:size])))
            self.assertEqual(self.totals("input")[0], count)

    def test_nothing_that_follows_a_profile_is_ignored(self):
        files = [FORMATS / "gperftools.heap", FORMATS / "jemalloc.heap", FORMATS / "go-goroutine.txt",
                 FORMATS / "go-mutex.txt", SEEDS / "input-thread/three", SEEDS / "input-java/heap"]
        firsts = [self.CPU, self.CPU + MAP.encode(), *(file.read_bytes() for file in files)]
        others = [b"main;f 3\n", Profile().add("f", 1).encode(), goroutine("1 [running]:", "a.f").encode()]
        for first, second in itertools.product(firsts, firsts[1:] + others):
            self.refused("-top", self.save(first + second), saying="input: ")
        self.refused("-top", self.save(self.CPU * 2), saying="several profiles")


class Ordinary(ReadingCase):
    def test_a_setting_that_is_not_understood_is_not_ignored(self):
        for seed in "input-contention/cpp", "input-java/contention":
            text = (SEEDS / seed).read_text().replace("sampling period", "sampling\xa0period")
            self.refused("-top", self.save(text), saying=["line ", "sampling"])

    def test_utf16(self):
        text = "".join(f"main;größe\U0001f600{n % 3} 1\r\n" for n in range(30000))
        for mark, order in (b"\xff\xfe", "utf-16le"), (b"\xfe\xff", "utf-16be"):
            self.assertEqual(self.flat("-", stdin=mark + text.encode(order)),
                             {f"größe\U0001f600{n}": "10000" for n in range(3)})
        self.refused("-top", self.save("a 1\n".encode("utf-16")[:-1]), saying=["UTF-16", "cut short"])
        self.refused("-top", self.save(b"\xff\xfe\x01\xd8a\0"), saying=["UTF-16", "surrogate"])

    @needs("zstd")
    def test_zstd_with_a_long_window(self):
        # A frame with a window of 2^30 bytes, and one raw block.
        frame = b"\x28\xb5\x2f\xfd\0" + bytes([20 << 3, 4 << 3 | 1, 0, 0]) + b"f 3\n"
        self.assertEqual(self.flat(self.save(frame)), {"f": "3"})

    @needs("lz4")
    def test_skippable_frames_before_lz4(self):
        skippable = struct.pack("<II", 0x184D2A50, 200000) + bytes(200000)
        file = self.save(skippable * 2 + (FORMATS / "perf.txt.lz4").read_bytes())
        self.assertEqual(self.totals(file), self.totals(FORMATS / "perf.txt"))

    def test_a_large_gzip_header_through_a_pipe(self):
        header = b"\x1f\x8b\x08\x1e" + bytes(6) + struct.pack("<H", 60000) + b"x" * 60000
        header += (b"n" * 100000 + b"\0") * 2
        member = header + struct.pack("<H", zlib.crc32(header) & 0xFFFF) + zlib.compress(b"f 3\n")[2:-4]
        member += struct.pack("<II", zlib.crc32(b"f 3\n"), 4)
        self.assertEqual(self.flat("-", stdin=member * 2), {"f": "6"})

    def test_function_id_zero(self):
        for zero in [(1, 0)], []:
            fields = [(1, encode((1, 1), (2, 2))), (2, encode((1, [1, 2]), (2, 7))),
                      (4, encode((1, 1), (4, encode(*zero)))), (4, encode((1, 2), (4, encode((1, 1))))),
                      (5, encode(*zero, (2, 3))), (5, encode((1, 1), (2, 4))),
                      *[(6, text) for text in (b"", b"samples", b"count", b"work", b"main")]]
            self.assertEqual(self.rows(self.save(encode(*fields))), {"work": ("7", "7"), "main": ("0", "7")})

    def test_heaps_of_go_and_gperftools_add_up(self):
        go = self.save("heap profile: 1: 100 [3: 300] @ heapprofile\n1: 100 [3: 300] @ 0x11\n", "go")
        cpp = self.save("heap profile: 2: 50 [2: 50] @ heapprofile\n2: 50 [2: 50] @ 0x21\n", "cpp")
        for files, total in ([go, cpp], 150), ([cpp, go], 150), ([cpp, go, cpp, go], 300):
            self.assertRegex(self.text("-top", *files), f"(?s)Type: inuse_space.* of {total}B total")

    def test_long_names_of_unicode_categories(self):
        file = simple("p", {"é": 1, "É": 2, "7": 4}, "samples/count")
        for pattern, want in [(r"\p{Letter}", "Éé"), (r"\p{uppercase_letter}", "É"), (r"\P{Letter}", "7"),
                              (r"[\p{^Cased Letter}]", "7"), (r"\p{Assigned}", "7Éé"), (r"\p{Latin}", "Éé")]:
            self.assertEqual("".join(sorted(self.flat(f"-focus=^{pattern}$", file))), want, pattern)


class Sources(ReadingCase):
    def test_linked_folders_are_read_once_each(self):
        for folder, count in ("fleet/a", 1), ("elsewhere", 2), ("unrelated", 4):
            Path(folder).mkdir(parents=True)
            self.save(f"main;f {count}\n", f"{folder}/p")
        for link, target in ("b", "../elsewhere"), ("latest", "a"), ("a/loop", ".."), ("up", ".."):
            Path("fleet", link).symlink_to(target)
        self.assertEqual(self.flat("fleet"), {"f": "3"})

    def test_a_list_in_utf16(self):
        self.save("f 3\n", "é")
        self.assertEqual(self.flat("@" + self.save("é\r\né\r\n".encode("utf-16"))), {"f": "6"})

    def test_a_sum_of_snapshots_says_how_many(self):
        heap = simple("p", {"f": (1, 2)}, "alloc_space/bytes", "inuse_space/bytes")
        self.assertIn("3 snapshots", self.warnings(heap, heap, heap))
        for args in [heap], ["-alloc_space", heap, heap], ["-base", heap, heap]:
            self.assertEqual(self.warnings(*args), "")

    def test_the_wrong_input_format_gives_no_empty_report(self):
        for text in "main;f 3", '{"nodes": []}\n':
            for name in "thread", "java", "contention", "heap", "jemalloc", "go-count", "perf-script":
                self.refused("-top", f"-input_format={name}", file := self.save(text), saying=file)

    def test_what_stays_unread_is_named(self):
        stats = {("a.py", 1, "f"): (1, 1, 0.5, 0.5, {})}
        file = simple("p", {"f": 1})
        for content, name in [
            *[(marshal.dumps(stats, version), "cProfile") for version in (2, 4)],
            ("version: 1\npositions: line\nevents: Ir\nfn=f\n1 20\n", "Callgrind"),
            (self.data("-callgrind", file), "Callgrind"), (self.data("-raw", file), "pprof -raw"),
            (self.data("-top", file), "a report"), (b"--- symbol\nbinary=a\n---\n\0\0", "pprof --raw"),
            ("desc: (none)\ncmd: a\ntime_unit: i\n", "massif"), ('{"dhatFileVersion":2\n', "DHAT"),
            ("v 10400 3\nX ls\nI 1000 5f\n", "heaptrack_print"), ('<?xml version="1.0"?><a/>', "is XML"),
            ("# HELP up Up.\n# TYPE up gauge\nup 1\n", "Prometheus"),
            ('go_threads 9\nrequests_total{code="200",path="/a;b"} 1027\n', "Prometheus"),
        ]:
            self.refused("-top", self.save(content), saying=name)


if __name__ == "__main__":
    unittest.main()
