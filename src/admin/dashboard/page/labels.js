// Names on the map, placed so that they hide neither each other nor what they name.

import { overlap } from "./camera.js";

/** @import { Surface } from "./surface.js" */
/** @import { Box } from "./types.d.ts" */

const HEIGHT = 18;
const GAP = 3;
const MAX_CHARACTERS = 28;

/** @typedef {{name: string, note?: string, isBad?: boolean}} Label */

/** Good for one drawing. The first to be placed have the pick of the room. */
export class Labels {
  /** @type {Box[]} */
  #taken;

  /**
   * @param {Surface} surface
   * @param {Box[]} keptClear
   */
  constructor(surface, keptClear) {
    this.surface = surface;
    this.#taken = [...keptClear];
  }

  /**
   * @param {Label} label
   * @param {number} x
   * @param {number} y
   */
  at(label, x, y) {
    this.#place(label, () => [[x, y]]);
  }

  /**
   * @param {Label} label
   * @param {Box} box
   */
  beside(label, { x, y, width, height }) {
    const level = y + (height - HEIGHT) / 2;
    this.#place(label, (own) => [
      [x + width + GAP, level],
      [x - own - GAP, level],
      [x + (width - own) / 2, y + height + GAP],
      [x + (width - own) / 2, y - HEIGHT - GAP],
    ]);
  }

  /**
   * Takes the first place that is free. If none is, it draws nothing.
   * @param {Label} label
   * @param {(width: number) => number[][]} places
   */
  #place({ name, note = "", isBad = false }, places) {
    const [{ pen, canvas }, letters] = [this.surface, [...name]];
    const text = letters.length > MAX_CHARACTERS ? `${letters.slice(0, MAX_CHARACTERS).join("")}…` : name;
    const nameWidth = pen.measureText(text).width + 12;
    const width = nameWidth + (note ? pen.measureText(note).width + 6 : 0);
    const rooms = places(width).map(([x, y]) => ({ x: x - 1, y: y - 1, width: width + 2, height: HEIGHT + 2 }));
    const room = rooms.find((it) =>
      it.x >= 0 && it.x + it.width <= canvas.clientWidth && !this.#taken.some((other) => overlap(it, other)));
    if (!room) return;
    this.#taken.push(room);
    const [x, y] = [room.x + 1, room.y + 1];
    pen.fillStyle = this.surface.colour("card");
    pen.beginPath();
    pen.roundRect(x, y, width, HEIGHT, 4);
    pen.fill();
    pen.fillStyle = this.surface.colour(isBad ? "bad" : "ink");
    pen.fillText(text, x + 6, y + HEIGHT / 2 + 0.5);
    pen.fillStyle = this.surface.colour(isBad ? "bad" : "quiet");
    pen.fillText(note, x + nameWidth, y + HEIGHT / 2 + 0.5);
  }
}
