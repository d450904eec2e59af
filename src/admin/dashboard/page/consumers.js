// The regions, avatars and objects that take the most frame time.

import { bars, byId, el, fill } from "./dom.js";
import { counted, decimal } from "./format.js";

/** @import { Consumer, Live } from "./types.d.ts" */

const LISTED = 5;

/** @param {Live} live */
export function showConsumers({ status: { regions }, censuses }) {
  const busy = regions.map((region) => ({
    ...region,
    note: counted(region.root_agents, "avatar"),
    ms_per_second: region.frames.busy_share * 1000,
  }));
  const avatars = regions.flatMap(({ id, name }) => censuses[id]?.avatars.map((it) => ({ ...it, note: name })) ?? []);
  const objects = regions.flatMap(({ id, name }) =>
    censuses[id]?.objects.map((it) => ({ ...it, note: `${counted(it.prims, "prim")}, ${name}` })) ?? []);
  const isMeasuring = regions.some((it) => it.state === "awake" && !censuses[it.id]);
  fill(byId("consumers"), [
    ranking("Regions", busy, "No region is awake."),
    ranking("Avatars", avatars, isMeasuring ? "Measuring…" : "Nobody is here."),
    ranking("Objects", objects, isMeasuring ? "Measuring…" : "No object is moving or changing."),
  ]);
}

/**
 * @param {string} title
 * @param {(Consumer & {note: string})[]} consumers
 * @param {string} whenEmpty
 */
function ranking(title, consumers, whenEmpty) {
  const dearest = consumers.filter((it) => it.ms_per_second > 0).sort((a, b) => b.ms_per_second - a.ms_per_second);
  const rows = dearest.slice(0, LISTED).map(({ name, note, ms_per_second: value }) =>
    ({ label: name, note, value, text: value < 0.005 ? "< 0.01" : decimal(value) }));
  return el("div", { "data-key": title }, el("h3", {}, title), rows.length > 0 ? bars(rows) : el("p", { class: "empty" }, whenEmpty));
}
