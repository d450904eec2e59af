// The chart of a region's recent frames, stacked by phase.

import { byId, el, fill, onChoice } from "./dom.js";
import { PHASES, ms, phaseName, roundUp, sum } from "./format.js";
import { Surface } from "./surface.js";

/** @import { Frame, Live, Region, SlowFrame } from "./types.d.ts" */

/** Room round the bars for the axes and the marks of slow frames, in pixels. */
const [LEFT, TOP, BOTTOM] = [48, 16, 20];
const MIN_BAR_WIDTH = 3;
/** How near a click must come to a slow frame. */
const REACH = 10;

export class FrameChart {
  #surface = new Surface("chart", () => this.#draw());
  /** @type {{live: Live, region: Region} | undefined} */
  #shown;
  /** The phase that is charted alone, if any. */
  #alone = "";
  /** @type {{x: number, slow: SlowFrame}[]} */
  #marks = [];

  /** @param {(frame: SlowFrame) => void} open */
  constructor(open) {
    const { canvas } = this.#surface;
    const slowAt = (/** @type {MouseEvent} */ { offsetX }) => {
      const near = this.#marks.filter(({ x }) => Math.abs(x - offsetX) <= REACH);
      return near.sort((a, b) => Math.abs(a.x - offsetX) - Math.abs(b.x - offsetX))[0]?.slow;
    };
    canvas.addEventListener("pointermove", (event) => { canvas.style.cursor = slowAt(event) ? "pointer" : ""; });
    canvas.addEventListener("click", (event) => {
      const slow = slowAt(event);
      if (slow) open(slow);
    });
    onChoice("legend", (phase) => {
      this.#alone = this.#alone === phase ? "" : phase;
      if (this.#shown) this.show(this.#shown.live, this.#shown.region);
    });
  }

  /**
   * @param {Live} live
   * @param {Region} region
   */
  show(live, region) {
    this.#shown = { live, region };
    const { per_second: rate, cost, phases } = region.frames;
    const isEmpty = !live.selected?.frames.length;
    fill(byId("charted"), [`in ${region.name}`]);
    fill(byId("pace"), isEmpty ? [] : [`${rate.toFixed(1)} frames a second · mean ${ms(cost.mean_ms)} · p99 ${ms(cost.p99_ms)}`]);
    byId("no-frames").hidden = !isEmpty;
    byId("legend").hidden = isEmpty;
    fill(byId("no-frames"), [region.state === "asleep"
      ? "This region is asleep. It runs no frames until somebody comes."
      : "This region is running no frames."]);
    fill(byId("legend"), PHASES.map((phase) =>
      el("button", { "data-choice": phase, "data-phase": phase, "aria-pressed": String(phase === this.#alone) },
        phaseName(phase), el("small", {}, ms(phases[phase]?.mean_ms ?? 0)))));
    this.#draw();
  }

  #draw() {
    const [{ pen }, size, live] = [this.#surface, this.#surface.begin(), this.#shown?.live];
    const frames = live?.selected?.frames ?? [];
    const [width, height] = [size.width - LEFT, size.height - TOP - BOTTOM];
    this.#marks = [];
    if (!live || frames.length === 0 || width <= 0) return;

    const perBar = Math.ceil(live.frames_kept / (width / MIN_BAR_WIDTH));
    const [pitch, bars] = [width / Math.ceil(live.frames_kept / perBar), slowestOfEach(frames, perBar)];
    const parts = (/** @type {Frame} */ { microseconds }) =>
      microseconds.map((time, index) => (!this.#alone || PHASES[index] === this.#alone ? time / 1000 : 0));
    // One spike must not flatten the rest, so the tallest are cut off.
    const heights = bars.map((frame) => sum(parts(frame), Number)).sort((a, b) => a - b);
    const most = 4 * roundUp(Math.max(heights[Math.floor(heights.length * 0.95)] * 1.1, 0.04) / 4);
    this.#drawAxes(most, width, height);

    const colours = PHASES.map((phase) => this.#surface.colour(phase));
    bars.forEach((frame, index) => {
      const [x, next] = [index, index + 1].map((place) => Math.round(size.width - (bars.length - place) * pitch));
      if (x < LEFT) return;
      let floor = TOP + height;
      parts(frame).forEach((time, phase) => {
        const rise = Math.min((time / most) * height, floor - TOP);
        floor -= rise;
        pen.fillStyle = colours[phase];
        pen.fillRect(x, floor, next - x, rise);
      });
      if (frame.slow) this.#marks.push({ x: (x + next) / 2, slow: frame.slow });
    });
    pen.fillStyle = this.#surface.colour("bad");
    if (live.slow_ms < most && !this.#alone) {
      const y = Math.round(TOP + height * (1 - live.slow_ms / most));
      for (let x = LEFT; x < size.width; x += 8) pen.fillRect(x, y, 4, 1);
    }
    for (const { x } of this.#marks) pen.fill(new Path2D(`M${x - 5} 3h10l-5 9z`));
  }

  /**
   * @param {number} most milliseconds at the top
   * @param {number} width
   * @param {number} height
   */
  #drawAxes(most, width, height) {
    const { pen } = this.#surface;
    pen.textAlign = "right";
    for (let quarter = 0; quarter <= 4; quarter++) {
      const y = Math.round(TOP + height * (1 - quarter / 4));
      pen.fillStyle = this.#surface.colour("line");
      pen.fillRect(LEFT, y, width, 1);
      pen.fillStyle = this.#surface.colour("quiet");
      pen.fillText(`${Number(((most * quarter) / 4).toPrecision(3))} ms`, LEFT - 6, y, LEFT - 6);
    }
    const y = TOP + height + BOTTOM / 2 + 2;
    pen.fillText("now", LEFT + width, y);
    pen.textAlign = "left";
    pen.fillText(`${this.#shown?.live.frames_kept} frames ago`, LEFT, y);
  }
}

/**
 * Groups go by the frames' numbers, so that a bar keeps its shape as it moves along.
 * @param {Frame[]} frames
 * @param {number} perGroup
 */
function slowestOfEach(frames, perGroup) {
  /** @type {Map<number, Frame>} */
  const slowest = new Map();
  for (const frame of frames) {
    const group = Math.floor(frame.number / perGroup);
    const held = slowest.get(group);
    if (!held || sum(frame.microseconds, Number) > sum(held.microseconds, Number)) slowest.set(group, frame);
  }
  return [...slowest.values()];
}
