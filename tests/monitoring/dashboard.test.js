// The dashboard of a real server with bots in it, in headless Chromium. The steps share one page.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { PATIENCE_MS, World, until } from "./world.js";

const HOSTILE_REGION = "<img src=x onerror=alert(1)>";
const HOSTILE_AVATAR = "<script>alert(2)</script> <b>Bot";
const SCENARIO = `
  duration_seconds = 600
  regions = [{ name = "Town", prims = 1500, location = [1000, 1000] }]
  groups = [
    { bots = 3, region = "Town", behaviours = { walk = 1 } },
    { bots = 1, region = "Town", behaviours = { sit = 1 } },
  ]`;
const [AVATAR_DOT, SLOW_MARK] = [[255, 225, 77], [179, 38, 30]];

let world, browser, page;
const [requests, complaints] = [[], []];

before(async () => {
  world = new World(SCENARIO, HOSTILE_AVATAR);
  world.run("region", "add", HOSTILE_REGION, "--location=1004,1000", "--size=512", "--port=0");
  // So that `stutter` soon catches the server within a frame.
  world.configure("frames_per_second = 90");
  await world.serve();
  browser = await chromium.launch({
    executablePath: execSync("command -v chromium", { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("request", (request) => requests.push(request.url()));
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(String(error)));
  page.on("dialog", (dialog) => { complaints.push(`a script ran: ${dialog.message()}`); dialog.dismiss(); });
});

after(async () => {
  await browser?.close();
  await world?.close();
});

const shown = (id, text) => page.locator(id).filter({ hasText: text }).waitFor();

/** Where a canvas has this colour, as `[x, y]`. */
function pixels(id, colour) {
  return page.locator(id).evaluate((canvas, colour) => {
    const [{ data, width }, found] = [canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height), []];
    for (let at = 0; at < data.length; at += 4) {
      if (colour.every((part, index) => data[at + index] === part)) found.push([(at / 4) % width, Math.floor(at / 4 / width)]);
    }
    return found;
  }, colour);
}

/** Freezes the server now and then, which makes a slow frame if one is running. */
async function stutter() {
  for (let round = 0; round < 10; round++) {
    for (const signal of ["SIGSTOP", "SIGCONT"]) {
      world.server.child.kill(signal);
      await sleep(15);
    }
  }
}

/** Chromium reports failed requests, and advises on how `pixels` reads a canvas. */
function assertNoComplaint(expected = /^$/) {
  assert.deepEqual(complaints.splice(0).filter((it) => !expected.test(it) && !it.includes("willReadFrequently")), []);
}

test("without a token it asks for one, and refuses a wrong one", async () => {
  await page.goto(world.admin);
  await page.getByLabel("Admin token").fill("wrong");
  await page.keyboard.press("Enter");
  await shown("#refusal", "does not take that token");
  assert.ok(await page.locator("#board").isHidden());
  await page.getByLabel("Admin token").fill(` ${world.token} `);
  await page.keyboard.press("Enter");
  await shown("#verdict", "All 2 regions are healthy");
  assertNoComplaint(/status of 401/);
});

test("the printed address opens it, and the token leaves the address bar", async () => {
  await page.evaluate(() => sessionStorage.clear());
  await page.goto("about:blank");
  const tile = page.waitForResponse(/dashboard\/tile\?/);
  await page.goto(world.run("dashboard").trim());
  await shown("#regions", "Town");
  assert.equal(page.url(), world.admin);
  assert.equal((await tile).headers()["content-type"], "image/jpeg");
});

test("looking wakes no region", async () => {
  await page.getByRole("button", { name: HOSTILE_REGION }).click();
  await shown("#charted", HOSTILE_REGION);
  await shown("#no-frames", "asleep");
  assert.deepEqual((await world.regions()).map((it) => [it.state, it.frames.count]), [["asleep", 0], ["asleep", 0]]);
});

test("a region is chosen by keyboard, and keeps the focus while figures change", async () => {
  await page.getByRole("button", { name: "Town", exact: true }).focus();
  await page.keyboard.press("Enter");
  await shown("#charted", "Town");
  assert.deepEqual(await pixels("#map", AVATAR_DOT), []);
  world.sendBots();
  await shown("#figures", /Avatars\s*4/);
  assert.equal(await page.locator(":focus").textContent(), "Town");
});

test("avatars move on the map, and the dearest avatars and objects are named", async () => {
  const dots = async () => String(await pixels("#map", AVATAR_DOT));
  const first = await until("an avatar's dot", dots);
  await until("the dots to move", async () => (await dots()) !== first);
  await shown("[data-key=Avatars]", `${HOSTILE_AVATAR}0`);
  await shown("[data-key=Objects]", /prims?, Town/);
});

test("a slow frame opens with its cause, from the list and from the chart", async () => {
  const dialog = page.getByRole("dialog");
  await until("a slow frame", () => stutter().then(() => page.locator("#slow-frames button").count()));
  await page.locator("#slow-frames button").first().press("Enter");
  assert.match(await dialog.textContent(), /A frame of [\d.]+ ms.*Cause.*(took|longest phase).*Time by phase.*longest/s);
  await page.keyboard.press("Escape");
  await dialog.waitFor({ state: "hidden" });

  await until("a click on a slow frame's mark", async () => {
    await stutter();
    const [x, y] = (await pixels("#chart", SLOW_MARK)).findLast(([, y]) => y < 12) ?? [];
    if (x) await page.locator("#chart").click({ position: { x, y } });
    return dialog.isVisible();
  });
  await dialog.getByRole("button", { name: "Close" }).click();
});

test("names stay text", async () => {
  await shown("#regions", HOSTILE_REGION);
  assert.equal(await page.locator("main :is(img, script, b), dialog :is(img, script, b)").count(), 0);
  assertNoComplaint();
});

test("it fits a phone, in the dark too", async () => {
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 360, height: 740 });
  const overflowing = await page.locator("html, main .card, .scrolls").evaluateAll((all) =>
    all.filter((it) => it.scrollWidth > it.clientWidth).map((it) => `${it.tagName} ${it.className}`));
  assert.deepEqual(overflowing, []);
  assertNoComplaint();
});

test("it says when the server is gone, and goes on when it is back", async () => {
  await world.server.stop("SIGKILL");
  await shown("#outage", "The server is not answering");
  await world.serve(new URL(world.admin).port);
  await page.locator("#outage").waitFor({ state: "hidden" });
  await shown("#figures", /Avatars\s*0/);
  assertNoComplaint(/net::ERR_/);
});

test("no request left the origin, or carried the token in its address", () => {
  assert.ok(requests.length > 20);
  assert.deepEqual(requests.filter((url) => !url.startsWith(world.admin) || url.includes(world.token)), []);
});
