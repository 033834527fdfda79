// The page, as -http serves it and as -html writes it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { HOSTILE, open, report, save, serve, shows, testdata } from "./support.js";

const ROW_HEIGHT = 21;
// Of 100: main 100; run 60, with work 45; parse 40, with work 10.
const NEW = save(
  "new.folded",
  "main;run;work 45\nmain;run 15\nmain;parse;work 10\nmain;parse 30\n",
);
const OLD = save("old.folded", "main;run;work 5\nmain;run 15\nmain;parse;work 10\nmain;gone 70\n");

const settled = (page) => page.waitForSelector("body[aria-busy=false]");

/** A point of the canvas, by row and by share of the width. */
async function at(page, row, share) {
  await settled(page);
  const { width } = await page.locator("canvas").boundingBox();
  return { position: { x: Math.round(width * share), y: row * ROW_HEIGHT + 3 } };
}

async function frameIs(page, row, share, pattern) {
  await page.hover("#title");
  await page.hover("canvas", await at(page, row, share));
  await shows(page, ".tip", pattern);
}

async function pixel(page, row, share) {
  const { position } = await at(page, row, share);
  const read = (canvas, { x, y }) => [...canvas.getContext("2d").getImageData(x, y, 1, 1).data];
  const [red, green, blue] = await page.locator("canvas").evaluate(read, position);
  return { red, green, blue };
}

const origins = { served: serve, file: (t, ...args) => report("page.html", "-html", ...args) };

for (const [origin, start] of Object.entries(origins)) {
  test(`${origin}: a click zooms and shows callers and callees, and Back undoes it`, async (t) => {
    const page = await open(t, await start(t, NEW));
    await frameIs(page, 2, 0.1, /^run TOTAL 60 ?60.0% SELF 15 ?15.0%$/);
    await page.click("canvas", await at(page, 2, 0.9));
    await shows(page, "#panel", /CALLERS main 40 parse TOTAL 40.* CALLEES work 10$/);
    await frameIs(page, 2, 0.1, /^parse/);
    await page.reload();
    await frameIs(page, 3, 0.2, /^work TOTAL 10/);
    await page.goBack();
    await page.waitForSelector("#panel", { state: "hidden" });
    await frameIs(page, 2, 0.1, /^run/);
  });

  test(`${origin}: call paths and inversion merge a function's frames`, async (t) => {
    const page = await open(t, await start(t, NEW));
    await page.click("canvas", await at(page, 3, 0.1));
    await shows(page, "#panel", /CALLERS run 45 parse 10 work TOTAL 55/);
    await page.click("text=Call paths");
    await frameIs(page, 2, 0.5, /^work TOTAL 55/);
    await frameIs(page, 1, 0.9, /^parse TOTAL 10/);
    await page.click("#tab-flamegraph");
    await settled(page);
    await page.click("text=Inverted");
    await page.keyboard.press("Escape");
    await page.keyboard.press("Escape");
    await frameIs(page, 1, 0.1, /^work TOTAL 55/);
    await frameIs(page, 2, 0.5, /^parse TOTAL 10/);
  });

  test(`${origin}: search fades the rest, counts a sample once, and narrows Top`, async (t) => {
    const page = await open(t, await start(t, NEW));
    const [run, main] = [await pixel(page, 2, 0.3), await pixel(page, 1, 0.3)];
    await page.keyboard.press("/");
    await page.keyboard.type("RUN|work");
    await shows(page, "#matches", /^70.0%$/);
    assert.deepEqual(await pixel(page, 2, 0.3), run);
    assert.notDeepEqual(await pixel(page, 1, 0.3), main);
    await page.click("#tab-top");
    await shows(page, "tbody", /^55 55.0% 55 55.0% work 15 15.0% 60 60.0% run$/);
    await page.click("th >> text=Total");
    await shows(page, "tbody", /run .* work$/);
  });

  test(`${origin}: the sample type changes the unit`, async (t) => {
    const page = await open(t, await start(t, testdata("go/cpu.pb.gz")));
    await shows(page, "#total", /^[\d.]+s in all$/);
    // Go samples a hundred times a second.
    const samples = Math.round(parseFloat(await page.textContent("#total")) * 100);
    await page.selectOption("#sample-type", "samples");
    await shows(page, "#total", new RegExp(`^${samples} in all$`));
    await page.goBack();
    await shows(page, "#total", /s in all$/);
    assert.equal(await page.inputValue("#sample-type"), "cpu");
  });

  test(`${origin}: a diff has a legend, its colours, and a comparison`, async (t) => {
    const page = await open(t, await start(t, "-diff_base", OLD, NEW));
    await shows(page, "#legend", /vanished.*new/);
    // Old and new together: run 80, gone 70, parse 50.
    const [run, gone] = [await pixel(page, 2, 0.3), await pixel(page, 2, 0.6)];
    assert(run.red > run.blue + 50 && gone.blue > gone.red + 50);
    await frameIs(page, 2, 0.3, /^run TOTAL \+40 ?\+40.0% .* 20 → 60 \(\+200%\)$/);
    await frameIs(page, 2, 0.6, /70 → 0 \(vanished\)$/);
    await page.click("#tab-compare");
    await shows(page, "tbody", /^70 0 −70 gone gone 15 55 \+40 \+267% work via run/);
  });

  test(`${origin}: a name that looks like markup stays text`, async (t) => {
    const page = await open(t, await start(t, save("hostile.folded", `main;${HOSTILE} 3\n`)));
    await page.click("canvas", await at(page, 2, 0.5));
    await shows(page, "#panel", /CALLERS main 3/);
    assert.equal(await page.textContent("#panel h2"), HOSTILE);
    for (const tab of await page.locator("#tabs a").all()) {
      await tab.click();
      await settled(page);
      assert.equal(await page.locator("img, #stage script").count(), 0);
    }
  });
}

test("a filter is added and removed, and a bad one can be undone", async (t) => {
  const page = await open(t, await serve(t, "-ignore=parse", NEW));
  await frameIs(page, 1, 0.5, /^main TOTAL 60/);
  await page.click("[aria-label='Remove ignore parse']");
  await frameIs(page, 1, 0.5, /^main TOTAL 100/);
  for (const [pattern, selector, expected] of [
    ["work", ".chip", /^focus work ×$/],
    ["(", ".message", /cannot be shown/],
  ]) {
    await page.click("#filter summary");
    await page.fill("#filter-text", pattern);
    await page.keyboard.press("Enter");
    await shows(page, selector, expected);
  }
  await page.click("[aria-label='Remove focus (']");
  await frameIs(page, 1, 0.5, /^main TOTAL 55/);
});

test("a function leads to its source, at any granularity, and so does pprof's link", async (t) => {
  const url = await serve(t, "-source_path", testdata("go/wordcount"), testdata("go/cpu.pb.gz"));
  const page = await open(t, `${url}/ui/top?g=lines&q=slowCount`);
  await page.click("tbody a");
  await page.click("#panel >> text=Source");
  await shows(page, ".code", /func slowCount\(/);
  await page.goto(`${url}/ui/source?f=main.fib`);
  await shows(page, ".code", /func fib\(/);
});

test("a label's value filters the flame graph", async (t) => {
  const page = await open(t, `${await serve(t, testdata("go/cpu.pb.gz"))}/ui/tags`);
  await page.click("a:text-is('/stats')");
  await shows(page, ".chip", /^tagfocus route=\^\/stats\$ ×$/);
  await frameIs(page, 5, 0.1, /^main.serve.func2/);
});

test("a box of the call graph selects its function", async (t) => {
  const page = await open(t, `${await serve(t, NEW)}/ui/graph`);
  await page.click("[data-name=parse]");
  await shows(page, "#panel h2", /^parse$/);
  await page.click("#tab-peek");
  await shows(page, ".card", /^CALLERS main 40 parse/);
});

test("the keyboard moves, zooms, and changes the view and the theme", async (t) => {
  const page = await open(t, await serve(t, NEW), { colorScheme: "dark" });
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  await settled(page);
  for (const key of ["g", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight"])
    await page.keyboard.press(key);
  await shows(page, ".tip", /^parse/);
  await page.keyboard.press("Enter");
  await shows(page, ".trail", /^All main parse$/);
  await page.keyboard.press("2");
  await shows(page, "tr.selected", /parse$/);
  assert.notEqual(await background(), "rgb(255, 255, 255)");
  await page.keyboard.press("t");
  assert.equal(await background(), "rgb(255, 255, 255)");
});
