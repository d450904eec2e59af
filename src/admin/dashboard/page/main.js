// Reads the server once a second, and hands what it says to the parts of the page.

import { Unauthorised, get, keepToken, takeTokenFromAddress } from "./api.js";
import { FrameChart } from "./chart.js";
import { showConsumers } from "./consumers.js";
import { byId, fill, onChoice } from "./dom.js";
import { moment } from "./format.js";
import { WorldMap } from "./map.js";
import { showRegions, showTransfers } from "./regions.js";
import { openSlowFrame, showSlowFrames } from "./slow-frames.js";
import { showSummary, showVerdict } from "./summary.js";

/** @import { Live } from "./types.d.ts" */

const PERIOD_MS = 1000;
const PATIENCE_MS = 10_000;

const map = new WorldMap(select);
const chart = new FrameChart(openSlowFrame);
/** While it is empty, the server chooses a region. */
let selected = "";
/** @type {Date | undefined} */
let answeredAt;
let timer = 0;
/** Only the newest reading is shown, and sets off the next. */
let newest = 0;

/** @param {string} id */
function select(id) {
  selected = id;
  void read();
}

async function read() {
  clearTimeout(timer);
  const [reading, began] = [++newest, performance.now()];
  /** @type {Live | Error} */
  const answer = await get("live", { region: selected }, PATIENCE_MS).then((reply) => reply.json()).catch((error) => error);
  if (reading !== newest) return;
  if (answer instanceof Unauthorised) return askForToken(answer.message);
  // A tab that nobody sees costs the server nothing.
  if (!document.hidden) timer = setTimeout(read, PERIOD_MS - (performance.now() - began));
  byId("sign-in").hidden = true;
  byId("outage").hidden = !(answer instanceof Error);
  byId("board").classList.toggle("stale", answer instanceof Error);
  if (answer instanceof Error) showOutage();
  else show(answer);
}

/** @param {Live} live */
function show(live) {
  [answeredAt, selected] = [new Date(), live.selected?.id ?? ""];
  byId("board").hidden = false;
  const region = live.status.regions.find((it) => it.id === selected);
  showSummary(live);
  showRegions(live.status.regions, region);
  showTransfers(live.status.regions, region);
  showSlowFrames(live);
  showConsumers(live);
  map.show(live);
  if (region) chart.show(live, region);
}

function showOutage() {
  const since = answeredAt ? ` What you see is from ${moment(answeredAt)}.` : "";
  showVerdict("No connection", true);
  fill(byId("outage"), [`The server is not answering.${since} This page will go on when it is back.`]);
}

/** @param {string} refusal */
function askForToken(refusal) {
  byId("board").hidden = byId("outage").hidden = true;
  byId("sign-in").hidden = false;
  fill(byId("verdict"), []);
  fill(byId("about"), []);
  fill(byId("refusal"), [refusal]);
  byId("token").focus();
}

function start() {
  takeTokenFromAddress();
  void read();
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  const input = /** @type {HTMLInputElement} */ (byId("token"));
  keepToken(input.value);
  input.value = "";
  void read();
});
onChoice("regions", (id) => {
  map.reveal(id);
  select(id);
});
document.addEventListener("visibilitychange", () => document.hidden || read());
addEventListener("hashchange", start);
start();
