// The script inside the SVG that -flamegraph writes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { HOSTILE, open, report, save, shows } from "./support.js";

const stacks = `main;run;run 60\nmain;parse;run 10\nmain;parse;${HOSTILE} 30\n`;
const url = report("flame.svg", "-flamegraph", save("stacks.folded", stacks));

/** The width of each frame in sight, as a percentage. */
const widths = (page) =>
  page.$$eval("#frames g:not(.hidden) rect", (rects) =>
    rects.map((rect) =>
      Math.round((100 * rect.width.baseVal.value) / rects[0].width.baseVal.value),
    ),
  );

test("a click zooms, and the zoom can be reset", async (t) => {
  const page = await open(t, url);
  await page.click("text:text-is('parse')");
  assert.deepEqual(await widths(page), [100, 100, 100, 75, 25]);
  await page.click("#controls tspan:first-child");
  assert.deepEqual(await widths(page), [100, 100, 60, 60, 40, 30, 10]);
});

test("search counts a recursive match once", async (t) => {
  const page = await open(t, url);
  page.on("dialog", (dialog) => dialog.accept("^r.n$"));
  await page.click("#controls tspan:last-child");
  await shows(page, "#matched", /matches 70.00%$/);
  assert.equal(await page.locator(".match").count(), 3);
});

test("hovering gives details, in which a name stays text", async (t) => {
  const page = await open(t, url);
  await page.hover("#frames g:nth-child(6)");
  await shows(page, "#details", /^30 \(30.00%\)/);
  assert((await page.textContent("#details")).endsWith(HOSTILE));
  assert.equal(await page.locator("script").count(), 1);
});

test("a zoom and its reset leave the labels as they were", async (t) => {
  const name = (i) => `example.com/some/long/path.(*Receiver).method${i}${"世".repeat(i % 3)}`;
  const lines = Array.from({ length: 16 }, (_, i) => `main;${name(i)} ${i * i + 1}\n`);
  const page = await open(t, report("names.svg", "-flamegraph", save("n.folded", lines.join(""))));
  const labels = () => page.locator("#frames text").allTextContents();
  const before = await labels();
  assert(before.includes("method9") && before.some((label) => label.endsWith("…")));
  await page.click("text:text-is('method9')");
  assert((await labels()).includes(name(9)));
  await page.keyboard.press("Escape");
  assert.deepEqual(await labels(), before);
});

test("the details stay in the window, and the subtitle says what a filter left", async (t) => {
  const deep = save("deep.folded", `${"f;".repeat(200)}g 5\nother 3\n`);
  const page = await open(t, report("deep.svg", "-flamegraph", "-focus=g", deep));
  await shows(page, ".note", /· 5 of 8 · focus=g$/);
  for (const row of [3, 100]) {
    await page.hover(`[data-row="${row}"]`);
    const { y, height } = await page.locator("#details").boundingBox();
    assert(y > 0 && y + height <= page.viewportSize().height);
  }
});
