// The table of regions, the facts of the selected one, and the table of transfers.

import { byId, el, fill } from "./dom.js";
import { ago, capitalised, count, ms, sum } from "./format.js";
import { healthBadge, isUnwell } from "./health.js";

/** @import { Region, Travel } from "./types.d.ts" */

const NONE = "–";

/** @type {[string, keyof Travel][]} */
const TRANSFERS = [
  ["Crossings", "crossings"],
  ["Failed crossings", "crossing_failures"],
  ["Teleports begun", "teleport_attempts"],
  ["Failed teleports", "teleport_failures"],
  ["Cancelled teleports", "teleport_cancels"],
  ["Ended by a logout", "teleport_aborts"],
];

/**
 * @param {Region[]} regions
 * @param {Region | undefined} selected
 */
export function showRegions(regions, selected) {
  const ordered = [...regions].sort((a, b) => Number(isUnwell(b)) - Number(isUnwell(a)));
  fill(byId("regions"), ordered.flatMap((region) => rows(region, region === selected)));
  const facts = selected ? Object.entries({
    Location: selected.location.join(", "),
    Size: `${count(selected.size)} m`,
    Objects: count(selected.objects),
    Prims: count(selected.prims),
    "Looking in": count(selected.child_agents),
    "Slow frames": count(selected.frames.slow),
    Restarts: count(selected.restarts),
  }) : [];
  fill(byId("facts"), facts.map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value))));
}

/**
 * @param {Region} region
 * @param {boolean} isSelected
 */
function rows(region, isSelected) {
  const { id, name, state, frames, backup, trouble } = region;
  const age = backup.age_seconds === null ? NONE : ago(backup.age_seconds);
  const figures = el("tr", { "data-key": id, "data-choice": id },
    el("th", { scope: "row" }, el("button", { class: "clipped", title: name, "aria-current": String(isSelected) }, name)),
    el("td", {}, healthBadge(region)),
    el("td", { class: "number" }, count(region.root_agents)),
    el("td", { class: "number optional" }, state === "awake" ? ms(frames.cost.p99_ms) : NONE),
    el("td", { class: "number optional" }, age));
  if (trouble === null) return [figures];
  const cause = el("td", { class: "trouble", colspan: "5" }, capitalised(trouble));
  return [figures, el("tr", { "data-key": `${id} trouble`, "data-choice": id }, cause)];
}

/**
 * @param {Region[]} regions
 * @param {Region | undefined} selected
 */
export function showTransfers(regions, selected) {
  fill(byId("transfers"), TRANSFERS.map(([name, field]) => {
    const counts = [selected?.travel[field] ?? 0, sum(regions, (region) => region.travel[field])];
    const cells = counts.map((value) =>
      el("td", { class: value > 0 && field.endsWith("failures") ? "number bad" : "number" }, count(value)));
    return el("tr", {}, el("th", { scope: "row" }, name), ...cells);
  }));
}
