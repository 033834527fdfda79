// The served page, the -html file and the SVG, held to what the command line says.
import assert from "node:assert/strict";
import { test } from "node:test";
import { cprof, generated, goTo, open, origins, report, serve, shows } from "./support.js";

const [LARGE, RECURSIVE, OLD, NEW] = generated("large", "recursive", "old", "new");
const GET1 = "example.com/pkg1.(*T1).Get1";
const [ADDED, VANISHED] = ["example.com/pkg2.(*T2).Get2", "example.com/pkg3.(*T3).get3"];

const cases = {
  large: {
    args: [LARGE],
    functions: ["runtime.memmove", "sync.lock", GET1],
    searches: ["memmove", "file7\\.go", "get1", "(?i)GET1", "(*T2).Get", "prog", "pkg[12]|lock$"],
  },
  recursive: {
    args: [RECURSIVE],
    functions: ["eval", "apply"],
    searches:
      String.raw`eval ^eval$ (?i)lookup [[:upper:]] ^[[:^lower:]] \Qop[int]\E op[int] \p{Han}
      \pL{3}\x{4e16} (a+)+$ ^(?:gc|ap(?i:PLY))\z ^e(?i)VALA|^GC \Aa{40}! ^.{2}$ [^\w!] (?P<n>p){2}
      [\w-.]\[ \145v.*?s \bint\b l(?=o) ^op\[|(?s)^g. ^[]a-g]+$`.split(/\s+/),
  },
  diff: {
    args: ["-diff_base", OLD, NEW],
    functions: [ADDED, VANISHED, "sync.lock"],
    searches: ["Get2$", "get3$", "file1"],
  },
};

const json = (...args) => JSON.parse(cprof("-format=json", "-trim=false", ...args));
const exactly = (name) => `^\\Q${name}\\E$`;
const number = (text) => parseFloat(text.replace("−", "-").replaceAll(",", ""));

/** The texts of some of the children of each element. */
const table = (page, selector, ...parts) =>
  page.$$eval(
    selector,
    (rows, parts) => rows.map((row) => parts.map((part) => row.querySelector(part)?.textContent)),
    parts,
  );

async function topIsRight(page, measure, args) {
  const cells = await table(page, "tbody tr", ".name", "td:nth-child(1)", "td:nth-child(4)");
  const { rows } = json("-top", `-${measure}`, ...args);
  assert.deepEqual(
    cells.map(([name, flat, cum]) => [name, number(flat), number(cum)]),
    rows.slice(0, 500).map(({ name, flat, cum }) => [name, flat, cum]),
  );
}

async function panelIsRight(page, name, args) {
  const [peeked] = json(`-peek=${exactly(name)}`, ...args).rows;
  const figures = await page.locator("#panel .figure b").allTextContents();
  assert.deepEqual(figures.map(number), [peeked.cum, peeked.flat]);
  for (const side of ["callers", "callees"]) {
    const cells = await table(page, `#panel .${side} a`, ".name", ".number", ".badge");
    assert.deepEqual(
      cells.map(([other, value, badge]) => [other, number(value), badge === "inlined"]),
      peeked[side].slice(0, 100).map((call) => [call.name, call.value, call.inlined]),
    );
    if (peeked[side].length > 100)
      await shows(page, `#panel .${side}`, new RegExp(`and ${peeked[side].length - 100} more$`));
  }
  assert.equal(await page.locator("#panel .footnote").count(), 0);
}

/** The percentage that -focus leaves. A text that it refuses occurs in no name. */
function focusShare(text, args) {
  if (text.includes("(?=")) return 0;
  const { rows, total } = json("-top", `-focus=${text}`, ...args);
  return (100 * rows.reduce((sum, row) => sum + row.flat, 0)) / total;
}

const assertNear = (shown, expected, error, about) =>
  assert(Math.abs(shown - expected) <= error, `${about}: ${shown} is not ${expected}`);

for (const [kind, { args, functions, searches }] of Object.entries(cases)) {
  const shares = searches.map((text) => [text, focusShare(text, args)]);

  for (const [origin, start] of Object.entries(origins))
    test(`${origin}, ${kind}: Top, the panel and searches are -top, -peek and -focus`, async (t) => {
      const page = await open(t, await start(t, ...args));
      for (const [q, share] of shares) {
        await goTo(page, "flamegraph", { q });
        const shown = await page.textContent("#matches");
        assertNear(
          shown === "none" ? 0 : number(shown),
          share,
          Math.abs(share) > 9.9 ? 0.051 : 0.0051,
          q,
        );
        await shows(page, ".match-note", share ? /drawn; Enter/ : /^No function matches/);
      }
      for (const fn of functions) {
        await goTo(page, "flamegraph", { fn });
        await panelIsRight(page, fn, args);
      }
      for (const by of ["flat", "cum"]) {
        await goTo(page, "top", { by });
        await topIsRight(page, by, args);
      }
    });

  test(`SVG, ${kind}: a search's share is that of -focus, or says that it is a bound`, async (t) => {
    const page = await open(t, report(`${kind}.svg`, "-flamegraph", ...args));
    for (const [text, share] of shares) {
      await page.evaluate((answer) => (window.prompt = () => answer), text);
      await page.keyboard.press("/");
      const [, bound, shown = "0"] = /matches (?:(at least |about )?(.*)%|no frame.*)$/.exec(
        await page.textContent("#matched"),
      );
      // Only the recursive profile is small enough to be drawn whole.
      assert.equal(bound, { large: bound && "at least ", diff: "about " }[kind], text);
      if (bound === "at least " && text !== "memmove")
        assert(number(shown) > 0 && number(shown) <= share + 0.0051, text);
      else assertNear(number(shown), share, bound === "about " ? 1.5 : 0.0051, text);
    }
  });
}

test("Top by lines has the costliest by either measure, of more than the server sends", async (t) => {
  const page = await open(t, await serve(t, LARGE));
  assert(json("-top", "-lines", LARGE).rows.length > 4000);
  for (const by of ["flat", "cum"]) {
    await goTo(page, "top", { g: "lines", by });
    await topIsRight(page, by, ["-lines", LARGE]);
  }
});

test("by lines, each Focus narrows to its line, and Ignore drops only its own", async (t) => {
  const page = await open(t, await serve(t, LARGE));
  const { total } = json("-top", LARGE);
  const [line, leaf] = [`${GET1} /src/file1.go:10`, "runtime.memmove /go/memmove.s:1"];
  const samples = String(cprof("-folded", "-lines", LARGE))
    .split("\n")
    .map((text) => [text.replace(/ \d+$/, "").split(";"), Number(/\d+$/.exec(text))]);
  async function keeps(isKept) {
    const sum = samples.reduce((all, [stack, value]) => all + (isKept(stack) ? value : 0), 0);
    const [kept, whole] = [sum, total].map((value) => value.toLocaleString("en-US"));
    await shows(page, "#total", new RegExp(`^${kept} of ${whole}$`));
  }
  await goTo(page, "top", { g: "lines", fn: line });
  await page.click("#panel >> text=Ignore");
  await keeps((stack) => !stack.includes(line));
  await page.goBack();
  await page.click("#panel >> text=Focus");
  await keeps((stack) => stack.includes(line));
  await page.click(`tbody a:text-is("${leaf}")`);
  await page.click("#panel >> text=Focus");
  await keeps((stack) => stack.includes(line) && stack.includes(leaf));
  await shows(page, ".chip", /^focus runtime.memmove \/go\/memmove.s:1 ×$/);
});

for (const [origin, start] of Object.entries(origins))
  test(`${origin}: Compare counts the rows that it leaves out, and its panel has rates`, async (t) => {
    const args = ["-per_second", "-cum", "-nodecount=7", "-diff_base", OLD, NEW];
    const page = await open(t, await start(t, ...args));
    const { rows } = JSON.parse(cprof("-compare", "-format=json", ...args, "-nodecount=0"));
    const { name, old, new: now } = rows.find((row) => row.name === GET1);
    await goTo(page, "compare", { fn: name });
    assert.deepEqual(
      await page.locator("tbody .label a").allTextContents(),
      rows.slice(0, 7).map((row) => row.name),
    );
    await shows(page, ".footnote", new RegExp(`^Showing 7 of ${rows.length} rows`));
    const sides = /^(.*)\/s → (.*)\/s/.exec(await page.textContent("#panel .sides"));
    assertNear(number(sides[1]), old, 0.006, "old");
    assertNear(number(sides[2]), now, 0.006, "new");
    const [[caller]] = await table(page, "#panel .callers a", ".number");
    assert.match(caller, /\/s$/);
  });
