// Following -watch: the page asks for the latest round, and shows it in place.

const POLL_MILLISECONDS = 500;
let isPaused = false;

function showFacts() {
  const base =
    about.bases.length > 0 &&
    `against ${about.bases.length > 1 ? counted(about.bases.length, "run") : about.bases[0].replace(/.*\//, "")}`;
  const runs = about.sources.length > 1 && counted(about.sources.length, "profile");
  fill(part("title"), about.title);
  fill(part("facts"), present([runs, base, about.time, about.duration]).join(" · "));
  part("title").title = about.sources.slice(0, 20).join("\n");
}

/** Every answer from now on is of this round. @param {number} round */
function turnTo(round) {
  if (!live || round === live.round) return;
  live.round = round;
  answers.clear();
  showLive();
  render();
}

function showLive() {
  if (!live) return;
  const word = isPaused ? "Paused" : live.goesOn ? "Live" : "Ended";
  const element = control("live");
  fill(element, `${word} · round ${live.round}`);
  Object.assign(element, {
    hidden: false,
    disabled: word === "Ended",
    className: `control ${word.toLowerCase()}`,
  });
  fill(part("live-problem"), live.problem);
}

function togglePause() {
  isPaused = !isPaused;
  showLive();
}

/** Nothing is replaced under a hand that is dragging or about to click. */
const isBeingUsed = () =>
  document.querySelector("#stage:active, #timeline:active, #toolbar:active");

async function followRounds() {
  while (live) {
    await new Promise((resume) => setTimeout(resume, POLL_MILLISECONDS));
    await rendered;
    if (isPaused || document.hidden || !live.goesOn) continue;
    try {
      /** @type {{about: About, live: Live}} */
      const latest = await (await request(`${siteRoot}api/live`)).json();
      if (isPaused || isBeingUsed()) continue;
      Object.assign(about, latest.about);
      Object.assign(live, latest.live, { round: live.round });
      showFacts();
      turnTo(latest.live.round);
    } catch (error) {
      live.problem = errorText(error);
    }
    showLive();
  }
}
