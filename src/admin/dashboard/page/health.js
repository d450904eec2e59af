// A region's health, as a mark and a word.

import { el } from "./dom.js";
import { capitalised } from "./format.js";

/** @import { Region } from "./types.d.ts" */

const LEVELS = ["Starting", "Stalled", "No network", "Not saving", "Healthy", "Healthy"];
const HEALTHY = 4;

/**
 * One that a person has stopped needs no attention.
 * @param {Region} region
 */
export function isUnwell({ state, health, trouble }) {
  return trouble !== null || (health < HEALTHY && state !== "stopped");
}

/** @param {Region} region */
export function healthBadge(region) {
  const { state, health } = region;
  const levelSaysMore = state === "awake" || (state === "asleep" && health < HEALTHY);
  const pips = [1, 2, 3, 4, 5].map((level) => el("i", level <= health ? { class: "lit" } : {}));
  return el("span", { class: isUnwell(region) ? "health bad" : "health", title: `Level ${health} of 5` },
    el("span", { class: "pips", role: "img", "aria-label": `Level ${health} of 5` }, ...pips),
    levelSaysMore ? LEVELS[health] : capitalised(state));
}
