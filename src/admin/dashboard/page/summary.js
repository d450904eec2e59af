// The top of the page: how the whole server is doing.

import { byId, el, fill } from "./dom.js";
import { ago, count, counted, duration, ms, sum } from "./format.js";
import { isUnwell } from "./health.js";

/** @import { Live, Region, Status } from "./types.d.ts" */

/** @typedef {[label: string, value: string, note: string]} Figure */

/** @param {Live} live */
export function showSummary({ grid_name: name, status }) {
  const { regions } = status;
  fill(byId("world"), [name]);
  fill(byId("about"), [`Heartland ${status.version} · up ${duration(status.uptime_seconds)}`]);
  showVerdict(...verdict(status));

  const awake = regions.filter((region) => region.state === "awake");
  const [slowest] = [...awake].sort((a, b) => b.frames.cost.p99_ms - a.frames.cost.p99_ms);
  const transfers = sum(regions, ({ travel }) => travel.crossings + travel.crossing_failures + travel.teleport_attempts);
  const failed = sum(regions, ({ travel }) => travel.crossing_failures + travel.teleport_failures);
  const visited = regions.filter((region) => region.root_agents > 0);
  /** @type {Figure[]} */
  const figures = [
    ["Avatars", count(sum(regions, (it) => it.root_agents)), visited.length > 0 ? `in ${counted(visited.length, "region")}` : "nobody is here"],
    ["Regions awake", `${awake.length} of ${regions.length}`, `${counted(sum(regions, (it) => it.prims), "prim")} in all`],
    ["Worst p99 frame", slowest ? ms(slowest.frames.cost.p99_ms) : "–", slowest ? `in ${slowest.name}` : "no frames are running"],
    ["Transfers", count(transfers), failed > 0 ? `${count(failed)} failed` : "none failed"],
    backup(regions),
  ];
  fill(byId("figures"), figures.map(([label, value, note]) =>
    el("div", {}, el("dt", {}, label), el("dd", {}, el("strong", {}, value), el("small", { class: "clipped" }, note)))));
}

/**
 * @param {string} text
 * @param {boolean} isBad
 */
export function showVerdict(text, isBad) {
  byId("verdict").classList.toggle("bad", isBad);
  fill(byId("verdict"), [text]);
  document.title = `${isBad ? `${text} · ` : ""}${byId("world").textContent} dashboard`;
}

/**
 * @param {Status} status
 * @returns {[string, boolean]}
 */
function verdict({ ready, logins_open: loginsOpen, regions }) {
  const unwell = regions.filter(isUnwell).length;
  const running = regions.filter((region) => region.state !== "stopped").length;
  if (!ready) return ["Starting or stopping", true];
  if (unwell > 0) return [`${counted(unwell, "region")} ${unwell === 1 ? "needs" : "need"} attention`, true];
  if (running === 0) return ["No region is running", true];
  if (!loginsOpen) return ["Logins are closed", true];
  if (running < regions.length) return [`${running} healthy, ${regions.length - running} stopped`, false];
  return [running === 1 ? "The region is healthy" : `All ${running} regions are healthy`, false];
}

/**
 * An old backup of a region that has not changed is no worry, so trouble with saving goes first.
 * @param {Region[]} regions
 * @returns {Figure}
 */
function backup(regions) {
  const behind = regions.filter((region) => region.backup.unsaved);
  const failing = behind.filter((region) => region.trouble !== null);
  if (failing.length > 0) return ["Backup", "Behind", `in ${failing.map((region) => region.name).join(", ")}`];
  const age = Math.min(...regions.map((region) => region.backup.age_seconds ?? Infinity));
  const note = behind.length > 0 ? `saving changes in ${counted(behind.length, "region")}` : "every change is on disk";
  return ["Latest backup", age === Infinity ? "–" : ago(age), note];
}
