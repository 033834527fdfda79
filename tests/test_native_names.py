"""Demangling. The expected names are pprof's, but for the cases that say otherwise."""

import unittest

import support

VECTOR = "std::vector<int, std::allocator<int> >"
# The symbol, and its name by default, with demangle=templates and with demangle=full.
MANGLED = [
    ("_ZN2ns3addEii", "ns::add", "ns::add", "ns::add(int, int)"),
    ("_ZNSt6vectorIiSaIiEE9push_backERKi", "std::vector::push_back", f"{VECTOR}::push_back",
     f"{VECTOR}::push_back(int const&)"),
    ("_Z3maxIiET_S0_S0_", "max", "max<int>", "int max<int>(int, int)"),
    ("_ZN12_GLOBAL__N_14workEv", *["(anonymous namespace)::work"] * 2, "(anonymous namespace)::work()"),
    ("_ZZ3runiENKUlvE_clEv", *["run::{lambda()#1}::operator()"] * 2,
     "run(int)::{lambda()#1}::operator()() const"),
    ("_ZNK1AIiEltERKS0_", "A::operator<", "A<int>::operator<", "A<int>::operator<(A<int> const&) const"),
    ("_ZThn8_N1AIiE1fEi", "non-virtual thunk to A::f(int)", *["non-virtual thunk to A<int>::f(int)"] * 2),
    ("_Z3foov.cold", "foo", "foo", "foo()"),
    ("__ZN2ns3macEv", "ns::mac", "ns::mac", "ns::mac()"),
    ("_ZN4core3ptr23drop_in_place$LT$u8$GT$17h9f8e7d6c5b4a3210E", *["core::ptr::drop_in_place<u8>"] * 3),
    ("_RINvCs1234_6shapes4swaplE", "shapes::swap::<>", *["shapes::swap::<i32>"] * 2),
    ("_RNCNvCs1234_6shapes3run0B3_", *["shapes::run::{closure#0}"] * 3),
    ("_ZN9short",) * 4,
    ("_RNvC9short",) * 4,
]


class Names(support.Case):
    def shown(self, name, *flags):
        (row,) = self.flat(*flags, support.Profile().add([name], 1).save("p"))
        return row

    @support.needs("libiberty")
    def test_styles(self):
        for symbol, *expected in MANGLED:
            styles = ("default", "templates", "full", "none")
            found = [self.shown(symbol, f"-symbolize=demangle={style}") for style in styles]
            self.assertEqual(found, [*expected, symbol])
        self.assertEqual(self.shown("_Z3foov", "-symbolize=none"), "_Z3foov")

    @support.needs("libiberty")
    def test_overloads_merge(self):
        self.assertEqual(self.flat(support.simple("p", {"_Z3addii": 1, "_Z3adddd": 2})), {"add": "3ms"})

    def test_demangled_cxx_is_simplified(self):
        self.assertEqual(self.shown(f"{VECTOR}::push_back(int const&)"), "std::vector::push_back")
        self.assertEqual(self.shown("a::b<c>(d)", "-symbolize=demangle=templates"), "a::b<c>")
        self.assertEqual(self.shown("a::b<c>(d)", "-symbolize=demangle=full"), "a::b<c>(d)")

    def test_other_languages_are_kept_whole(self):
        """pprof strips most of these as if they were C++."""
        for name in ("<a::X as core::fmt::Debug>::fmt", "a::swap::<i32>", "m.Each[go.shape.func(int) bool]",
                     "m.(*List[...]).Push", "m.(*T).f.Map[...].func1", "m.F[chan<- int]", "<module>",
                     "java.util.List.<init>(int[])", "run(int)"):
            self.assertEqual(self.shown(name), name)

    @support.needs("libiberty")
    def test_a_name_that_expands_without_end_stays_mangled(self):
        digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
        symbol = "_Z1f1AIiiE" + "".join(f"S_IS{digit}_S{digit}_E" for digit in digits)
        pack = "_Z1f1AIiiEDp" + "S_I" * 36 + "S0_" + "".join(f"S{digit}_E" for digit in digits)
        lifetimes = "_RNvMINvC1a1fFGzzzzzzzzzz_EuEu1f"
        for name in (symbol, pack, lifetimes):
            self.assertEqual(self.shown(name, "-symbolize=demangle=full"), name)
        self.assertEqual(self.shown("_RNvC1a13BUDGETING_MAX"), "a::BUDGETING_MAX")

    def test_unknown_mode(self):
        self.refused("-top", "-symbolize=quick", support.simple("p", {"f": 1}), saying="quick")


class Packages(support.Case):
    def test_java_as_perf_spells_it(self):
        support.simple("p", {"java/util/List:.add": 1, "java/util/Map$Entry:.getKey_[j]": 2,
                             "Ljava/util/Set;::size": 4, "Ljava/util/Set:::clear": 8,
                             "io/netty/Loop:org/mozilla/Script:.call": 16})
        self.assertEqual(self.flat("-packages", "p"), {"java/util": "15ms", "io/netty": "16ms"})


if __name__ == "__main__":
    unittest.main()
