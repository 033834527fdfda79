"""The text of `perf script`: its events, objects and names, and text that was cut."""

import unittest
from pathlib import Path

from support import Case, needs


def sample(event, period, *frames, indent="\t"):
    graph = "".join(f"{indent}{0x1000 + 16 * i:16x} {frame}\n" for i, frame in enumerate(frames))
    return f"shop 310 10.500000: {period:10} {event}: \n{graph}\n"


class PerfText(Case):
    def save(self, *texts, name="input"):
        Path(name).write_text("".join(texts))
        return name

    def test_one_event_on_several_kinds_of_core_is_one_type(self):
        for small, big, kind in [("cpu_atom/cycles/P", "cpu_core/cycles/P", "cycles:P"),
                                 ("cpu_atom/cycles:u/", "cpu_core/cycles:u/", "cycles:u"),
                                 ("armv8_cortex_a55/cycles/", "armv8_cortex_a76/cycles/", "cycles")]:
            both = self.save(sample(small, 5, "start (/x)"), sample(big, 70, "work (/x)"))
            self.assertEqual(self.flat("-sample_index=" + kind, both), {"start": "5", "work": "70"})
            one = self.save(sample(big, 1, "work (/x)"), name="one")
            self.assertEqual(self.flat(both, one), {"start": "5", "work": "71"})

    def test_raw_events_keep_their_pmu(self):
        file = self.save(*(sample(f"cpu_{kind}/event=0x2e/", 5, "f (/x)") for kind in ("atom", "core")))
        self.assertEqual(self.flat("-sample_index=cpu_core/event=0x2e/", file), {"f": "5"})

    def test_the_commonest_event_is_the_default_and_the_others_are_named(self):
        for faults, default, other in (30, "faults", "cycles (10)"), (11, "cycles", "faults (11)"):
            done = self.cprof("-top", self.save(sample("cycles", 1, "f (/x)") * 10,
                                                sample("faults", 1, "g (/x)") * faults))
            self.assertIn(f"Type: {default}\n", done.stdout.decode())
            self.assertIn(other, done.stderr.decode())

    def test_each_frame_is_in_its_own_object(self):
        file = self.save(sample("cycles", 2, "clear_page ([kernel.kallsyms])", "main (/opt/app)"),
                         sample("cycles", 98, "memcmp (/lib/libc.so.6)", "main (/opt/app)"))
        for granularity in "-packages", "-files":
            self.assertEqual(self.rows(granularity, file), {
                "[[kernel.kallsyms]]": ("2", "2"), "[libc.so.6]": ("98", "98"), "[app]": ("0", "100")})

    def name(self, printed, *flags, where="/x"):
        (name,) = self.flat(*flags, self.save(sample("cycles", 1, f"{printed}+0x10 ({where})")))
        return name

    def test_cxx_names_are_simplified(self):
        for printed, shown in {
            "std::vector<std::pair<int, long> >::push_back": "std::vector::push_back",
            "ui::Box<int>::scale(double) const": "ui::Box::scale",
            "(anonymous namespace)::sum<int>": "(anonymous namespace)::sum",
            "std::function<bool (char)>::operator()": "std::function::operator()",
            "std::operator< <char>": "std::operator<",
            "std::operator<< <char>": "std::operator<<",
            "Ptr<a::B>::operator->": "Ptr::operator->",
            "run(int)::{lambda()#1}::operator()": "run::{lambda()#1}::operator()",
            "sort<run(int)::<lambda(auto:1&)> >": "sort",
            "broken<int::f": "broken<int::f",
        }.items():
            self.assertEqual(self.name(printed), shown)
        self.assertEqual(self.name("Box<int>::f", "-symbolize=demangle=templates"), "Box<int>::f")

    def test_other_languages_keep_their_brackets(self):
        for name in "<a::T as b::Show>::fmt", "alloc::vec::Vec<T,A>::push", "main.(*T).f", "m.F[int]":
            self.assertEqual(self.name(name), name)

    @needs("libiberty")
    def test_rust_names_lose_their_escapes_and_hash(self):
        for name in "a::B$LT$T$GT$::f::_$u7b$$u7b$closure$u7d$$u7d$", "a::B<T>::f::{{closure}}":
            self.assertEqual(self.name(name + "::h0123456789abcdef"), "a::B<T>::f::{{closure}}")

    def test_generated_code(self):
        for printed, shown in {
            "JS:*'get size /srv/my app.js:12:5": "get size /srv/my app.js:12",
            "LazyCompile:~ file:///srv/a.mjs:3:1": "(anonymous a.mjs:3:1) /srv/a.mjs:3",
            "py::Cart.total:/srv/cart.py": "Cart.total /srv/cart.py",
            "int shop.Cart.total(int[], java.lang.String)": "shop.Cart.total",
            "Builtin:ArrayPush": "Builtin:ArrayPush",
        }.items():
            self.assertEqual(self.name(printed, "-lines", where="/tmp/perf-7.map"), shown)

    def test_frames_indented_with_spaces(self):
        file = self.save("shop 310 cycles:\n        401010 add (/x)\n        402020 main (/x)\n\n" * 2)
        self.assertEqual(self.rows(file), {"add": ("2", "2"), "main": ("0", "2")})

    def test_deep_call_graphs_keep_their_frames_and_line_numbers(self):
        stacks = [[f"f{(depth + n) % 70}" for n in range(depth)] for depth in range(1, 150)]
        text = "".join(sample("cycles", 1, *(f"{name} (/x)" for name in stack)) for stack in stacks)
        self.assertEqual(sorted(self.text("-folded", self.save(text)).splitlines()),
                         sorted(f"{';'.join(reversed(stack))} 1" for stack in stacks))
        self.refused("-top", self.save(text[:-1], "\tjunk\n\n"), saying=f"line {text.count(chr(10))}:")

    def test_text_that_ends_in_half_a_line_keeps_its_whole_samples(self):
        graph = sample("cycles", 5, "add (/srv/app)", "main (/srv/app)")
        flat = f"shop 310 10.500000: {5:10} cycles: {0x1000:16x} add (/srv/app)\n"
        for whole, ends in (graph, [3, 20, 38, 60, -14, -4]), (flat, [3, 20, 38, -12, -3]):
            self.assertEqual(self.cprof("-top", self.save(whole * 2, whole.rstrip())).stderr, b"")
            for end in ends:
                with self.subTest(whole[:end]):
                    file = self.save(whole * 2, whole[:end])
                    self.assertEqual(self.flat(file), {"add": "10"})
                    self.assertIn(b"cut short", self.cprof("-top", file).stderr)
        self.assertEqual(self.cprof("-compare", "-fail_if=total>5%", file, file).returncode, 2)


if __name__ == "__main__":
    unittest.main()
