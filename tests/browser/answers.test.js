// The views and controls for -own, -time, -watch, -summary, -trend, -breakdown and the gate.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { cprof, goTo, open, save, serve, settled, shows, testdata } from "./support.js";

test("the switch for -own charges the runtime to its caller", async (t) => {
  const stacks = "main.main;main.work;runtime.mallocgc 30\nmain.main;main.work 10\n";
  const page = await open(t, `${await serve(t, save("own.folded", stacks))}/ui/top`);
  await shows(page, "tbody", /^30 75.0% 30 75.0% runtime.mallocgc/);
  await page.click("text=Own code");
  await shows(page, "tbody", /^40 100% 40 100% main.work 0 40 100% main.main$/);
  await page.click("text=Own code");
  await shows(page, "tbody", /runtime.mallocgc/);
});

test("the strip shows cost over time, and a drag on it keeps a stretch", async (t) => {
  // A sample of 1ms each tenth of a second: "warm" for two seconds, then "serve" at 3ms for eight.
  const samples = Array.from({ length: 100 }, (_, i) => {
    const [name, period] = i < 20 ? ["warm", 1e6] : ["serve", 3e6];
    return `app 7 ${(50 + i / 10).toFixed(6)}: ${period} cpu-clock:\n\t1000 ${name} (/srv/app)\n\n`;
  });
  const page = await open(t, await serve(t, save("timed.perf", samples.join(""))));
  await settled(page);
  const heights = await page.$$eval("#timeline .bar", (bars) =>
    bars.map((bar) => Math.round(parseFloat(bar.style.getPropertyValue("--share")))),
  );
  assert.deepEqual(heights, [...Array(4).fill(33), ...Array(16).fill(100)]);
  const { x, y, width } = await page.locator(".bars").boundingBox();
  await page.mouse.move(x + width * 0.39, y + 5);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.11, y + 5);
  await shows(page, ".axis", /1s to 4s: 70ms/);
  await page.mouse.up();
  await shows(page, ".chip", /^time 1s:4s ×$/);
  await shows(page, "#total", /^70ms in this stretch$/);
  await page.click(".bars");
  await shows(page, "#total", /^260ms in all$/);
});

test("under -watch the page follows the program, and can be paused", async (t) => {
  let [cost, served] = [10, () => {}];
  const program = createServer((_, response) => {
    response.writeHead(cost ? 200 : 500).end(`main;work ${cost}\nmain;idle 5\n`);
    served();
  }).listen(0, "127.0.0.1");
  t.after(() => program.close());
  await once(program, "listening");
  const source = `http://127.0.0.1:${program.address().port}/profile`;
  const page = await open(
    t,
    `${await serve(t, "-watch=100ms", "-symbolize=none", source)}/ui/top?fn=work`,
  );
  await shows(page, "#panel", /work TOTAL 10 ?66.7%/);
  cost = 20;
  await shows(page, "#panel", /work TOTAL 20 ?80.0%/);

  await page.keyboard.press("p");
  await shows(page, "#live", /^Paused/);
  await settled(page);
  cost = 30;
  for (let round = 0; round < 3; round++) await new Promise((done) => (served = done));
  await goTo(page, "peek", { fn: "work" });
  await shows(page, ".card", /work TOTAL 20 ?80.0%/);
  await page.click("#live");
  await shows(page, ".card", /work TOTAL 30 ?85.7%/);

  cost = 0;
  await shows(page, "#live-problem", /^round \d+: .*500/);
  await shows(page, ".card", /work TOTAL 30 ?85.7%/);
});

test("Compare tells moved cost from growth, names the own code, and judges a rule", async (t) => {
  const common = "main.main;main.idle 4000\n";
  const old = `${common}main.main;main.parse 3000\nmain.main;main.save;runtime.mallocgc 1000\n`;
  const grown = `${common}main.main;main.parse;main.scan 3000\nmain.main;main.save;runtime.mallocgc 2000\n`;
  const url = await serve(t, "-diff_base", save("before.folded", old), save("after.folded", grown));
  const page = await open(t, `${url}/ui/compare`);
  await shows(page, "tbody tr", /main.scan moved 3,000 moved from main.parse$/);
  await shows(page, "tbody tr", /runtime.mallocgc through main.save$/);
  await page.fill("#rule", "flat>10%");
  await page.keyboard.press("Enter");
  await shows(page, ".rule", /^failed flat>10% × runtime.mallocgc$/);
  await goTo(page, "summary");
  await shows(page, "tbody tr", /main.scan.*only moved here$/);
  await goTo(page, "compare", { rule: "total>5%", work: "varies" });
  await shows(page, ".rule", /^unsure total>5% × The sides did different amounts of work/);
});

const names = (page) => page.locator("tbody .label a").allTextContents();

test("Trend puts a leak before a larger cache that saws up and down", async (t) => {
  const files = [400, 900, 200, 700, 300, 950, 250, 800].map((cache, n) =>
    save(`heap${n}.folded`, `main;leak ${20 + 30 * n}\nmain;cache ${cache}\nmain;table 600\n`),
  );
  const page = await open(t, `${await serve(t, ...files)}/ui/trend`);
  await shows(page, "tbody", /^20 230 \+30 grows leak 400 800 \S+ varies cache/);
  await shows(page, ".summary", /1,020 → 1,630.* 8 profiles. 1 row grows./);
  const { rows } = JSON.parse(cprof("-trend", "-format=json", ...files));
  assert.deepEqual(
    await names(page),
    rows.map(({ name }) => name),
  );
  await goTo(page, "trend", { q: "ta" });
  assert.deepEqual(await names(page), ["table"]);
});

test("Breakdown marks the instance that differs, and sums the smallest", async (t) => {
  const files = Array.from({ length: 16 }, (_, n) => {
    const [serve, retry] = [9000, n === 2 ? 5000 : 1000].map((cost) => cost * (n + 1));
    return save(`pod${n}.folded`, `main;serve ${serve}\nmain;retry ${retry}\n`);
  });
  const page = await open(t, `${await serve(t, ...files)}/ui/breakdown`);
  await shows(page, ".summary", /16 groups. \S*pod2.folded is an outlier: (retry|serve) is /);
  await shows(page, "thead", /^Name \S*pod15.folded 160,000 .* \(4 others\) 120,000$/);
  await shows(page, "td.odd", /^(15|27),000$/);
  await shows(page, "tbody", /^serve 144,000 135,000 /);
});

test("Summary says what -summary does, and leads to the source", async (t) => {
  const args = ["-source_path", testdata("go/wordcount"), testdata("go/cpu.pb.gz")];
  const page = await open(t, `${await serve(t, ...args)}/ui/summary`);
  const { about, functions } = JSON.parse(cprof("-summary", "-format=json", ...args));
  await settled(page);
  assert.deepEqual(await page.locator("#view p").allTextContents(), about);
  for (const { name, value } of functions.slice(0, 3)) {
    const row = page.locator("tr", { has: page.getByText(name, { exact: true }) });
    assert.equal(await row.locator("td").first().textContent(), `${value / 1e6}ms`);
  }
  await shows(page, "tr.detail", /main.go:30 ?if entries\[i\].word == word/);
  await page.click("a:text-is('main.go:30')");
  await shows(page, ".code", /func slowCount\(/);
});
