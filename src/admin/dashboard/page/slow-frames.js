// The list of a region's slow frames, and the dialog that explains one.

import { bars, byId, el, fill, onChoice } from "./dom.js";
import { PHASES, counted, moment, ms, phaseName } from "./format.js";

/** @import { Live, Named, SlowFrame } from "./types.d.ts" */

/** @type {Map<string, SlowFrame>} */
let listed = new Map();

onChoice("slow-frames", (key) => {
  const frame = listed.get(key);
  if (frame) openSlowFrame(frame);
});

/** @param {Live} live */
export function showSlowFrames({ selected, slow_ms: limit }) {
  listed = new Map(selected?.slow_frames.map((frame) => [`${frame.unix_time} ${frame.ms}`, frame]));
  fill(byId("slow-rule"), [`Over ${ms(limit)}, marked ▼ in the chart`]);
  const items = [...listed].map(([key, frame]) =>
    el("li", { "data-key": key },
      el("button", { "data-choice": key, "aria-haspopup": "dialog" },
        el("strong", { class: "number" }, ms(frame.ms)),
        el("span", { class: "clipped" }, causeOf(frame).brief),
        el("small", { class: "number" }, when(frame)))));
  fill(byId("slow-frames"), items.length > 0 ? items : [el("li", { class: "empty" }, "No frame of this region has been slow.")]);
}

/** @param {SlowFrame} frame */
export function openSlowFrame(frame) {
  const { full, id = "" } = causeOf(frame);
  fill(byId("slow-detail"), [
    el("h2", { id: "slow-title" }, `A frame of ${ms(frame.ms)}`),
    el("p", { class: "quiet" }, el("bdi", {}, frame.region), `, at ${when(frame)}`),
    el("h3", {}, "Cause"),
    el("p", { id: "slow-cause" }, full, el("small", {}, id)),
    el("h3", {}, "Time by phase"),
    bars(PHASES.map((phase) => {
      const value = frame.phases_ms[phase];
      return { label: phaseName(phase), note: phase === frame.phase ? "longest" : "", value, text: ms(value), phase };
    })),
  ]);
  /** @type {HTMLDialogElement} */ (byId("slow-frame")).showModal();
}

/** @param {SlowFrame} frame */
function when(frame) {
  return moment(new Date(frame.unix_time * 1000));
}

/**
 * Isolated, so that a name cannot turn the direction of the sentence round it.
 * @param {Named} named
 */
function name(named) {
  return `\u2068${named.name ?? "someone who has left"}\u2069`;
}

/**
 * @param {SlowFrame} frame
 * @returns {{brief: string, full: string, id?: string}}
 */
function causeOf({ cause, phase }) {
  switch (cause?.kind) {
    case "message": {
      const brief = `${cause.message} from ${name(cause.avatar)}`;
      return { brief, full: `Handling ${brief} took ${ms(cause.ms)}.`, id: cause.avatar.id };
    }
    case "serving": {
      const full = `Choosing and sending the updates for ${name(cause.avatar)} took ${ms(cause.ms)}.`;
      return { brief: `Serving ${name(cause.avatar)}`, full, id: cause.avatar.id };
    }
    case "encoding": {
      const brief = `Encoding ${name(cause.object)}`;
      return { brief, full: `${brief}, of ${counted(cause.prims, "prim")}, took ${ms(cause.ms)}.`, id: cause.object.id };
    }
    case "script": {
      const brief = `A script in ${name(cause.object)}`;
      return { brief, full: `${brief} took ${ms(cause.ms)} in one turn.`, id: cause.object.id };
    }
    case "body": {
      const full = `Physics took longest, and ${name(cause.object)} was the largest thing moving, with ${counted(cause.prims, "prim")}.`;
      return { brief: `Moving ${name(cause.object)}`, full, id: cause.object.id };
    }
    case "command":
      return { brief: "Work for another thread", full: `Work that another thread asked for, such as a login, took ${ms(cause.ms)}.` };
    default:
      return { brief: `${phaseName(phase)}, no single cause`, full: `The longest phase was “${phaseName(phase)}”. No avatar or object stood out.` };
  }
}
