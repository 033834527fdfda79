"""-tui as a person meets it. Its numbers are held to -top, -peek and -list, and to arithmetic."""

import json
import random
import re
import shlex
import signal
import subprocess
import unittest
from pathlib import Path

from screen import DOWN, ENTER, ESCAPE, LEFT, RIGHT, UP, Screen
from support import CPROF, Case, Profile, needs, simple

STACKS = {"main parse lex": 400, "main parse": 100, "main render draw": 300, "main render lex": 200}
REVERSE = 7


def click(place):
    return "".join(f"\x1b[M{chr(32 + button)}{chr(33 + place[1])}{chr(33 + place[0])}" for button in (0, 3))


@needs("ncursesw")
class Tui(Case):
    def open(self, *args, env=None, command=(CPROF, "-tui"), **how):
        env = self.env | {"TERM": "screen-256color", "LC_ALL": "C.UTF-8"} | (env or {})
        screen = Screen(self, [*command, *args], env, **how)
        if command[-1] == "-tui":
            screen.press("", "q quit")
        return screen

    def test_moving_zooming_and_going_back(self):
        screen = self.open(simple("p", STACKS))
        screen.press("", r"^all 1s 100%")
        screen.press("j" + DOWN, r"^parse\nthis path 500ms 50.00% +in all paths: flat 100ms 10.00%  cum 500ms 50.00%")
        self.assertEqual([screen.place_of(name) for name in ("parse", "render", "draw")], [(3, 1), (3, 41), (4, 41)])
        screen.press(RIGHT + "jl", r"^lex\nthis path 200ms 20.00% +in all paths: flat 600ms")
        screen.press(UP + ENTER, r"^.render *\n.draw {43}.lex$")
        screen.press(ESCAPE, r"^.parse +.render$")
        screen.press("hi", r"inverted", r"^.lex {44}.draw")
        self.assertEqual(screen.finish(), (0, "cprof -flame -inverted p"))

    def test_top_and_its_calls_are_those_of_the_reports(self):
        rng, profile = random.Random(2), Profile()
        for _ in range(300):  # recursive, and with inlining
            profile.add(" ".join(f"f{rng.randrange(9)}" + ">g" * (rng.random() < 0.1) for _ in range(6)), rng.randrange(1, 99))
        screen = self.open("-unit=ms", profile.save("p"), size=(50, 200))
        for key, flags in ("2", []), ("c", ["-cum"]):
            rows = re.findall(r"(?m)^ +(\S+) +(\S+%) +\S+% +(\S+) +(\S+%)  (\w+)", self.text("-top", "-unit=ms", *flags, "p"))
            self.assertEqual(len(rows), 10)
            lines = [" +".join(map(re.escape, row[:4])) + f" . {row[4]}\\b.*" for row in rows]
            screen.press(key, r"\n *".join(lines))
        screen.press("\x1b[1~")  # Home
        for name in [row[4] for row in rows]:
            [peek] = json.loads(self.text(f"-peek=^{name}$", "-format=json", "p"))["rows"]
            screen.press("", f"^{name}\nflat {peek['flat']}ms .* cum {peek['cum']}ms", *(
                f"{len(peek[side])} {side} .*\n" + "\n".join(f".* {call['value']}ms +\\S+% . {call['name']}\\b.*" for call in peek[side])
                for side in ("callers", "callees")))
            screen.press("j")

    def test_a_long_top_is_in_order_to_its_end_and_can_be_searched(self):
        screen = self.open("-unit=ms", simple("p", {f"f{i}x": i for i in range(1, 2501)}))
        screen.press("2", r"^f2500x\n", "1 of 2500")
        screen.press("/f700x" + ENTER, r"^f700x\n", "1801 of 2500")
        screen.press("c", r"^f700x\n", "1801 of 2500")
        screen.press("\x1b[4~", r"f3x.*\n.*f2x.*\n.*f1x", "2500 of 2500")  # End

    def test_walking_through_callers_and_callees(self):
        screen = self.open(simple("p", STACKS))
        screen.press("2", "^lex\n", r"2 callers .*\n +400ms +66.67% . parse\n +200ms +33.33% . render")
        screen.press(RIGHT + DOWN + ENTER, "^render\n", "2 callees")
        screen.press(LEFT + ENTER, "^draw\n")
        screen.press(ESCAPE, "^render\n")
        screen.press(ESCAPE, "^lex\n")

    def test_source_opens_at_the_hottest_line_and_warns_of_a_changed_file(self):
        Path("a.c").write_text("".join(f"\tstatement({line});\n" for line in range(1, 201)))
        profile = Profile().add("f(a.c:20)", 10).add("f(a.c:150)", 70).add("f(a.c:150) g(a.c:900)", 20)
        screen = self.open(profile.save("p"))
        screen.press("2" + ENTER, r"70ms +90ms +150 +statement\(150\)", r"^flat 80ms 80.00%  cum 100ms 100%")
        self.assertIn("paper", screen.style_of("statement(150)"))
        screen.press("n", r"10ms +10ms +20 +statement\(20\)")
        screen.press("2j3", "too short")
        status, command = screen.finish()
        self.assertEqual(shlex.split(command), ["cprof", "-list=^g$", "p"])

    def test_a_problem_with_the_source_is_whole_and_stays_in_sight(self):
        Path("a.c").write_text("statement();\n" * 200)
        profile = Profile().add("f(a.c:20)", 10).add("f(a.c:150)", 70).add("f(a.c:900)", 5)
        screen = self.open(profile.add([f"ns::my_g({'far/' * 12}b.c:3)"], 1).save("p"))
        screen.press("23", "too short", r"70ms +70ms +150")
        screen.press("2j3", "it is$")  # the end of the advice
        self.assertEqual(screen.finish(), (0, "cprof -list='^ns::my_g$' p"))

    def test_every_warning_is_shown_in_every_round(self):
        Path("p").write_text("main;f 3\n")
        screen = self.open("-watch=10ms", "-hide=nope", "-ignore=nope", "p", size=(24, 200))
        screen.press("", "hide matched no", "ignore matched no")
        Path("draft").write_text("main;f 5\nmain;")
        Path("draft").replace("p")
        screen.press("", "samples 5", "cut short")

    def test_an_empty_view_says_why(self):
        self.open(Profile().save("none")).press("", "The profile has no samples")
        self.open("-base=p", simple("p", STACKS)).press("", "Nothing differs")
        screen = self.open("-show_from=true", "p")
        screen.press("", "t and f change them")
        self.assertEqual(screen.finish(), (0, "cprof -flame -show_from=true p"))

    def test_search_gives_the_share_of_focus_and_steps_through_matches(self):
        screen = self.open(simple("p", STACKS))
        screen.press("/(?i)LEX|drax\x7fw" + ENTER, r"matches 900ms 90.00%", r"^lex\nthis path 400ms")
        self.assertNotEqual(screen.style_of("draw"), screen.style_of("render"))
        screen.press("n", r"^draw\n")
        screen.press("n", r"^lex\nthis path 200ms")
        screen.press("N", r"^draw\n")
        screen.press("/(" + ENTER, "Nothing matches")
        screen.press(ESCAPE, r"^ +\? keys")

    def test_filters_undo_and_the_last_command_line(self):
        profile = Profile("samples/count", "cpu/milliseconds")
        for stack, value in STACKS.items():
            profile.add(stack, value // 100, value, route="/" + stack.split()[1])
        screen = self.open(profile.save("it's a.prof"))
        screen.press("2F", "cpu 600ms of 1s", "focus_row=lex")
        screen.press("/render" + ENTER + "I", "cpu 400ms of 1s", "ignore_row=render")
        screen.press("u", "cpu 600ms of 1s")
        screen.press("ftagfocus=route=/render" + ENTER, "cpu 200ms of 1s")
        screen.press("fhide=[" + ENTER, "missing", "cpu 200ms of 1s")
        screen.press("foutput=x" + ENTER, "only when cprof starts")
        screen.press("/^lex" + ENTER + "Ht", "samples 2 of 10", r"^ +2 +20.00% +2 +20.00% . render")
        status, command = screen.finish()
        self.assertEqual(self.flat(*shlex.split(command)[2:]), {"render": "2"})

    def test_granularity_and_own_code(self):
        stacks = {"main.main(/w/a.go:3) strings.Repeat(/go/src/strings/s.go:9)": 30, "main.main(/w/a.go:4)": 10}
        screen = self.open(simple("p", stacks))
        screen.press("2o", r"40ms +100% +40ms +100% . main.main$")
        screen.press("g", "by lines", r"30ms +75.00% .* main.main /w/a.go:3$")
        screen.press("g3", "by files", "g goes on to functions")
        screen.press("u2", "by lines")
        self.assertEqual(screen.finish(), (0, "cprof -top -own -lines p"))

    def test_a_diff_with_256_or_8_or_no_colours(self):
        simple("old", {"main slower": 100, "main faster": 300}), simple("new", {"main slower": 300, "main faster": 100})
        for env in {}, {"TERM": "screen"}, {"NO_COLOR": "1"}:
            screen = self.open("-diff_base=old", "new", env=env)
            screen.press("/slower" + ENTER, r"this path \+200ms \+50.00% \(100ms to 300ms\)", "-shrank .* \\+grew")
            screen.press(ESCAPE, r"^ +\? keys")
            screen.press("kk", "^all")
            papers = [screen.style_of(name).get("paper") for name in ("slower", "faster")]
            if "NO_COLOR" in env:
                self.assertRegex(screen.text(), r"-faster +\]\+slower")
                self.assertEqual((papers, REVERSE in screen.style_of("all")), ([None, None], True))
            elif env:
                self.assertEqual(papers, [1, 4])
            else:  # in xterm's cube of 6 by 6 by 6, red minus blue
                self.assertEqual([((paper - 16) // 36 > (paper - 16) % 6) for paper in papers], [True, False])

    def test_names_stay_text_and_wide_ones_keep_their_frames(self):
        profile = Profile().add(["main", "\x1b]0;title\x07\x1b[2J\udcff"], 50).add(["main", "宽" * 60], 49).add(["main", "z"], 1)
        screen = self.open(profile.save("p"), size=(24, 100))
        screen.press("jjl", r"\\x1b\]0;title\\x07\\x1b\[2J\\xff", "^宽{50}\n宽{10}\n")
        self.assertNotIn("\x1b]", screen.received)
        self.assertEqual((screen.place_of("宽")[1], screen.cells[3][99][0]), (51, "▏"))
        ascii_only = self.open("p", env={"LC_ALL": "C"})
        ascii_only.press("2", "callee")
        self.assertTrue(ascii_only.received.isascii())

    def test_thin_frames_are_dots_and_not_missing(self):
        screen = self.open(simple("p", {"main big": 500, "main": 250} | {f"main f{n}": 1 for n in range(250)}))
        screen.press("", "^.big {36}·{20}$")

    def test_keys_that_terminfo_lacks_are_no_commands(self):
        screen = self.open(simple("p", STACKS))
        screen.press("2\x1b[F", "5 of 5")  # End
        screen.press("\x1b[1;9H", "1 of 5")
        screen.press("\x1b[I\x1b[25;3~\x1b[B", "2 of 5")  # the window's focus, a function key, Down
        screen.press("3" + ESCAPE + DOWN, "3 of 5")
        screen.press("3" + ESCAPE + "j", "4 of 5")
        self.assertEqual(screen.finish(), (0, "cprof -top p"))

    def test_the_mouse(self):
        screen = self.open(simple("p", STACKS))
        screen.press("", "draw")
        place = screen.place_of("render")
        screen.press(click(place), "^render\n")
        screen.press(click(place), r"^.draw +.lex$")
        screen.press(click(screen.place_of("Top")), "4 of 5|5 of 5")
        screen.press("\x1b[M" + chr(32 + 64) + "%%", "[12] of 5")

    def test_resizing(self):
        screen = self.open(simple("p", STACKS))
        screen.press("", "draw")
        for height, width in (60, 250), (3, 20), (24, 80):
            screen.resize(height, width)
            screen.press("", "window is too" if height == 3 else f"^.parse {{{width // 2 - 6}}}.render$")
        self.assertEqual(screen.finish()[0], 0)

    def test_every_way_out_restores_the_terminal(self):
        simple("p", STACKS)
        self.assertEqual(self.open("p").finish("\x03"), (0, "cprof -flame p"))
        for number, status in (signal.SIGTERM, 0), (signal.SIGQUIT, -signal.SIGQUIT):
            screen = self.open("p")
            screen.process.send_signal(number)
            self.assertEqual(screen.finish("")[0], status)

    def test_ctrl_z_gives_the_terminal_back_until_fg(self):
        simple("p", STACKS)
        screen = self.open(command=("sh", "-mc", f"{CPROF} -tui p; echo suspended; read line; fg"))
        screen.press("", "q quit")
        screen.press("\x1a")
        screen.until(lambda: "suspended" in screen.received)
        self.assertTrue(screen.is_restored(), screen.modes)
        screen.press("\n")
        screen.until(lambda: 1049 in screen.modes)
        screen.press("2", "callee")
        self.assertEqual(screen.finish()[1], "cprof -top p")

    def test_a_profile_from_a_pipe(self):
        with subprocess.Popen(["cat", simple("p", STACKS)], stdout=subprocess.PIPE) as cat:
            screen = self.open("-", stdin=cat.stdout)
        screen.press("2", r"600ms +60.00% +600ms +60.00% . lex")
        self.assertEqual(screen.finish(), (0, "cprof -top -"))

    def test_watching_keeps_the_selection_and_can_be_frozen(self):
        def publish(stacks):
            Path(simple("draft", stacks)).replace("p")
        publish(STACKS)
        screen = self.open("-watch=10ms", "p")
        screen.press("2j", "^draw\nflat 300ms", r"round \d+")
        publish(STACKS | {"main render draw": 900})
        screen.press("", "^draw\nflat 900ms", "1 of 5")
        frozen = screen.press(" ", r"frozen at round \d+")[0]
        publish(STACKS | {"main render draw": 700})
        screen.press("1", "this path 900ms", frozen)
        screen.press(" ", "^draw\nthis path 700ms")
        Path("p").unlink()
        screen.press("", r"round \d+: p: No such file", "this path 700ms")
        self.assertEqual(screen.finish(), (0, "cprof -flame p"))

    def test_from_the_shell_and_back(self):
        screen = self.open(simple("p", STACKS), command=(CPROF,))
        screen.press("", r"\(pprof\)")
        screen.press("focus=draw\rtui\r", "cpu 300ms of 1s")
        screen.press("q")
        screen.until(lambda: "cprof -flame -focus=draw p" in screen.received)
        screen.press("tui\r", "q quit")
        screen.press("2", "callee")
        screen.press("\x03")
        screen.until(lambda: "cprof -top -focus=draw p" in screen.received)
        screen.press("top\r", "Showing nodes accounting for 300ms")

    def test_the_shell_gives_it_words_as_it_does_top(self):
        screen = self.open("-format=json", "-output=kept", simple("p", STACKS), command=(CPROF,))
        screen.press("", r"\(pprof\)")
        screen.press("tui render -draw\r", "cpu 200ms of 1s")
        for keys, answer in (("q", "cprof -flame -focus=render -ignore=draw p\r"),
                             ("tui | cat\r", "nothing to pipe"), ("tui -base=p\r", "no base of its own")):
            screen.press(keys)
            screen.until(lambda: answer in screen.received)
        screen.press("tui\r", "cpu 1s ")

    def test_without_a_terminal(self):
        simple("p", STACKS)
        self.refused("-tui", "p", saying="needs a terminal")
        self.refused("-tui", "-top", "p", saying="-top")
        self.assertEqual(self.cprof("p", stdin=b"tui\n").returncode, 2)
        screen = self.open(command=(CPROF, "-tui", "p"), env={"TERM": "dumb"})
        screen.press("", "cannot draw on a terminal of type 'dumb'")
        self.assertEqual(screen.process.wait(), 2)


if __name__ == "__main__":
    unittest.main()
