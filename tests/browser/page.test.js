// The page, as -http serves it and as -html writes it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import {
  HOSTILE,
  goTo,
  open,
  origins,
  save,
  serve,
  settled,
  shows,
  startServer,
  testdata,
} from "./support.js";

const ROW_HEIGHT = 21;
// Of 100: main 100; run 60, with work 45; parse 40, with work 10.
const NEW = save(
  "new.folded",
  "main;run;work 45\nmain;run 15\nmain;parse;work 10\nmain;parse 30\n",
);
const OLD = save("old.folded", "main;run;work 5\nmain;run 15\nmain;parse;work 10\nmain;gone 70\n");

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
  await page.evaluate(() => new Promise(requestAnimationFrame));
  const read = (canvas, { x, y }) => [...canvas.getContext("2d").getImageData(x, y, 1, 1).data];
  const [red, green, blue] = await page.locator("canvas").evaluate(read, position);
  return { red, green, blue };
}

for (const [origin, start] of Object.entries(origins)) {
  test(`${origin}: a click zooms and shows callers and callees, and Back undoes it`, async (t) => {
    const page = await open(t, await start(t, NEW));
    await frameIs(page, 2, 0.1, /^run THIS PATH 60 ?60.0% SELF HERE 15 ?15.0%$/);
    await page.click("canvas", await at(page, 2, 0.9));
    await shows(page, "#panel", /CALLERS main 40 parse TOTAL 40.* CALLEES work 10$/);
    await frameIs(page, 2, 0.1, /^parse/);
    await page.reload();
    await frameIs(page, 3, 0.2, /^work THIS PATH 10/);
    await page.goBack();
    await page.waitForSelector("#panel", { state: "hidden" });
    await frameIs(page, 2, 0.1, /^run/);
  });

  test(`${origin}: call paths and inversion merge a function's frames`, async (t) => {
    const page = await open(t, await start(t, NEW));
    await page.click("canvas", await at(page, 3, 0.1));
    await shows(page, "#panel", /CALLERS run 45 parse 10 work TOTAL 55/);
    await page.click("text=Call paths");
    await frameIs(page, 2, 0.5, /^work THIS PATH 55/);
    await frameIs(page, 1, 0.9, /^parse THIS PATH 10/);
    await page.click("#tab-flamegraph");
    await settled(page);
    await page.click("text=Inverted");
    await page.keyboard.press("Escape");
    await page.keyboard.press("Escape");
    await frameIs(page, 1, 0.1, /^work THIS PATH 55/);
    await frameIs(page, 2, 0.5, /^parse THIS PATH 10/);
  });

  test(`${origin}: search lights its matches, steps through them, and narrows Top`, async (t) => {
    const page = await open(t, await start(t, NEW));
    const main = await pixel(page, 1, 0.3);
    await page.keyboard.press("/");
    await page.keyboard.type("run|work");
    await shows(page, "#matches", /^70.0%$/);
    assert.deepEqual(await pixel(page, 2, 0.3), { red: 0xff, green: 0xd2, blue: 0x3f });
    assert.notDeepEqual(await pixel(page, 1, 0.3), main);
    for (const [key, frame, place] of [
      ["Enter", /^run/, /^1 of 3/],
      ["Shift+Enter", /^work THIS PATH 10/, /^3 of 3/],
    ]) {
      await page.keyboard.press(key);
      await shows(page, ".tip", frame);
      await shows(page, ".match-note", place);
    }
    // The first leaves the box for the frames.
    for (const key of ["ArrowDown", "ArrowUp"]) await page.keyboard.press(key);
    await shows(page, ".tip", /^parse/);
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
    await frameIs(page, 2, 0.3, /^run THIS PATH \+40 ?\+40.0% 20 → 60 \(\+200%\) SELF/);
    await frameIs(page, 2, 0.6, /70 → 0 \(vanished\)$/);
    const along = [0.6, 0.602, 0.604, 0.606].map((share) => pixel(page, 2, share));
    const reds = (await Promise.all(along)).map(({ red }) => red);
    assert(Math.max(...reds) - Math.min(...reds) > 40, "what vanished is striped");
    await page.click("canvas", await at(page, 1, 0.5));
    await shows(page, "#panel", /TOTAL 0 ?0% 100 → 100 .* gone vanished −70 run \+40 parse \+30$/);
    await page.click("#tab-compare");
    await shows(page, "tbody", /^70 0 −70 gone gone 15 55 \+40 \+267% work (via|through) run/);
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
  await frameIs(page, 1, 0.5, /^main THIS PATH 60/);
  await page.click("[aria-label='Remove ignore parse']");
  await frameIs(page, 1, 0.5, /^main THIS PATH 100/);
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
  await frameIs(page, 1, 0.5, /^main THIS PATH 55/);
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
  await shows(page, ".chip", /^tagfocus route=\/stats ×$/);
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

test("each view says so when the search or the filters leave nothing", async (t) => {
  const profile = testdata("go/cpu.pb.gz");
  const page = await open(t, await serve(t, "-diff_base", testdata("go/cpu-fixed.pb.gz"), profile));
  for (const view of ["top", "compare", "peek", "source", "disasm", "tags"]) {
    await goTo(page, view, { q: "MAIN" });
    await shows(page, ".message", /^No (function|label) matches “MAIN”/);
  }
  for (const tab of await page.locator("#tabs a").all()) {
    await goTo(page, (await tab.getAttribute("id")).replace("tab-", ""), { f: "absent" });
    await shows(page, ".message", /^No samples to show/);
  }
  await goTo(page, "top", { q: "MAIN" });
  await page.click(".message a:text-is('Ignore case')");
  await shows(page, "tbody", /main\./);
});

test("a failure can be tried again, and another cprof on the port reloads the page", async (t) => {
  const first = await startServer(t, 0, NEW);
  const page = await open(t, first.url);
  await settled(page);
  await first.stop();
  await page.click("#tab-top");
  await shows(page, ".message", /no longer serving/);
  await page.click("summary[title=Download]");
  await page.click("text=Stacks");
  await shows(page, "#notice", /^The download failed/);
  await startServer(t, new URL(first.url).port, OLD);
  await page.click(".message >> text=Retry");
  await shows(page, "tbody", /^70 70.0% 70 70.0% gone/);
  await shows(page, "#title", /^old.folded$/);
  await page.click("summary[title=Download]");
  const [saved] = await Promise.all([page.waitForEvent("download"), page.click("text=Stacks")]);
  assert.equal(saved.suggestedFilename(), "profile.folded");
  assert.match(readFileSync(await saved.path(), "utf8"), /^main;gone 70$/m);
});

const levels = Array.from({ length: 100 }, (_, level) => `level${level}`);
const DEEP = save("deep.folded", `${levels.join(";")} 5\n`);

test("the tooltip follows a scroll, and Back returns to where Top was", async (t) => {
  const page = await open(t, await serve(t, DEEP));
  await frameIs(page, 3, 0.5, /^level2 /);
  await page.locator(".flame").evaluate((element) => element.scrollBy(0, 10 * 21));
  await shows(page, ".tip", /^level12 /);
  await goTo(page, "top");
  await page.locator("#view").evaluate((element) => element.scrollTo(0, 900));
  await goTo(page, "tags");
  await page.goBack();
  await shows(page, "tbody", /level99/);
  assert.equal(await page.locator("#view").evaluate((element) => element.scrollTop), 900);
});

test("the second click of a double one does not zoom again", async (t) => {
  const page = await open(t, await serve(t, NEW));
  await page.click("canvas", await at(page, 2, 0.1));
  await settled(page);
  const { x, y } = await page.locator("canvas").boundingBox();
  await page.mouse.move(x + 50, y + 3 * ROW_HEIGHT + 3);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await settled(page);
  await shows(page, ".trail", /^All main run$/);
});

test("the call graph opens readable, shows a match, fits, and draws a loss in blue", async (t) => {
  const page = await open(t, await serve(t, "-nodecount=100", DEEP));
  const isInSight = (name) =>
    page.$eval(`[data-name=${name}]`, (box) => {
      const [inner, outer] = [box, box.closest("div")].map((each) => each.getBoundingClientRect());
      return inner.top >= outer.top && inner.bottom <= outer.bottom;
    });
  await goTo(page, "graph");
  const pixels = (text) => text.getScreenCTM().a * Number(text.getAttribute("font-size"));
  assert((await page.$eval("[data-name=level50] text", pixels)) >= 10);
  assert(!(await isInSight("level50")));
  await goTo(page, "graph", { q: "level50" });
  assert((await isInSight("level50")) && !(await isInSight("level0")));
  await page.click("text=Fit");
  assert((await isInSight("level0")) && (await isInSight("level99")));

  const diff = await open(t, `${await serve(t, "-diff_base", OLD, NEW)}/ui/graph`);
  const color = await diff.getAttribute("[data-name=gone] polygon", "stroke");
  const [red, green, blue] = color.match(/\w\w/g).map((digits) => parseInt(digits, 16));
  assert(blue > green + 50 && blue > red + 50, color);
});

test("on a phone, the tables show their names", async (t) => {
  const viewport = { width: 360, height: 700 };
  const page = await open(t, await serve(t, "-diff_base", OLD, NEW), { viewport });
  for (const view of ["top", "compare"]) {
    await goTo(page, view);
    const { x, width } = await page.locator("tbody .label").first().boundingBox();
    assert(x + width <= viewport.width && width > 150, view);
  }
});

test("a label of wide characters is cut to its frame", async (t) => {
  const page = await open(t, await serve(t, save("wide.folded", `${"世".repeat(60)} 1\nb 3\n`)));
  await settled(page);
  const [label, room] = await page.evaluate(async () => {
    const drawn = [];
    CanvasRenderingContext2D.prototype.fillText = (text) => drawn.push(text);
    document.getElementById("theme").click();
    await new Promise(requestAnimationFrame);
    return [drawn.at(-1), document.querySelector("canvas").clientWidth / 4];
  });
  // Each is at least as wide as the font is tall.
  assert(/^世+…$/.test(label) && label.length * 11.5 < room, label);
});
