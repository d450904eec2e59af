// Which part of the grid the map shows, and the gestures and keys that change that.

/** @import { Box, Region } from "./types.d.ts" */

/** The side of a cell of the grid, in metres. */
export const CELL = 256;
const MIN_SCALE = 1e-7;
const MAX_SCALE = 12;
const MARGIN = 32;
const KEY_STEP = 60;
/** A press that moves further is a drag, not a click. */
const CLICK_SLACK = 5;

export class Camera {
  /** The middle of the view, in metres from the grid's south-west corner. */
  east = 0;
  north = 0;
  /** Pixels to the metre. */
  scale = 1;
  width = 0;
  height = 0;
  /** Until the map is moved by hand, it keeps every region in view. */
  showsAll = true;

  /**
   * @param {number} east
   * @param {number} north
   */
  point(east, north) {
    return {
      x: this.width / 2 + (east - this.east) * this.scale,
      y: this.height / 2 - (north - this.north) * this.scale,
    };
  }

  /**
   * @param {[number, number]} cell at the south-west corner
   * @param {number} metres
   * @returns {Box}
   */
  square([x, y], metres) {
    const side = metres * this.scale;
    return { ...this.point(x * CELL, y * CELL + metres), width: side, height: side };
  }

  /** @param {Box} box */
  sees(box) {
    return overlap(box, { x: 0, y: 0, width: this.width, height: this.height });
  }

  /** @param {Region[]} regions */
  fit(regions) {
    if (regions.length === 0) return;
    const [across, up] = [0, 1].map((axis) => {
      const low = Math.min(...regions.map((it) => it.location[axis] * CELL));
      const high = Math.max(...regions.map((it) => it.location[axis] * CELL + it.size));
      return { middle: (low + high) / 2, metres: high - low };
    });
    [this.east, this.north] = [across.middle, up.middle];
    const [width, height] = [this.width, this.height].map((side) => Math.max(side - 2 * MARGIN, 1));
    this.scale = Math.min(width / across.metres, height / up.metres);
  }

  /**
   * @param {number} right in pixels
   * @param {number} down
   */
  pan(right, down) {
    this.showsAll = false;
    this.east += right / this.scale;
    this.north -= down / this.scale;
  }

  /**
   * Keeps what is under the pixel there.
   * @param {number} factor
   */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    this.pan(x - this.width / 2, y - this.height / 2);
    this.scale = Math.min(Math.max(this.scale * factor, MIN_SCALE), MAX_SCALE);
    this.pan(this.width / 2 - x, this.height / 2 - y);
  }
}

/**
 * @param {Box} a
 * @param {Box} b
 */
export function overlap(a, b) {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/**
 * @param {HTMLElement} canvas
 * @param {Camera} camera
 * @param {() => void} moved
 * @param {(x: number, y: number) => void} clicked
 */
export function steer(canvas, camera, moved, clicked) {
  /** @type {Map<number, {x: number, y: number}>} */
  const pressed = new Map();
  let dragged = 0;
  canvas.addEventListener("pointerdown", ({ pointerId, offsetX: x, offsetY: y }) => {
    canvas.setPointerCapture(pointerId);
    pressed.set(pointerId, { x, y });
    dragged = 0;
  });
  canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    const from = pressed.get(pointerId);
    if (!from) return;
    const other = [...pressed.values()].find((it) => it !== from);
    pressed.set(pointerId, { x, y });
    dragged += Math.hypot(x - from.x, y - from.y);
    if (other) {
      const before = Math.hypot(from.x - other.x, from.y - other.y);
      camera.zoom(Math.hypot(x - other.x, y - other.y) / before || 1, other.x, other.y);
    } else if (dragged > CLICK_SLACK) {
      camera.pan(from.x - x, from.y - y);
    }
    moved();
  });
  canvas.addEventListener("lostpointercapture", ({ pointerId }) => pressed.delete(pointerId));
  canvas.addEventListener("click", (event) => dragged <= CLICK_SLACK && clicked(event.offsetX, event.offsetY));
  canvas.addEventListener("wheel", (event) => {
    // Otherwise the wheel scrolls the page.
    if (document.activeElement !== canvas && !event.ctrlKey) return;
    event.preventDefault();
    camera.zoom(2 ** (-event.deltaY / 300), event.offsetX, event.offsetY);
    moved();
  }, { passive: false });

  /** @type {Record<string, (() => void) | undefined>} */
  const keys = {
    ArrowLeft: () => camera.pan(-KEY_STEP, 0),
    ArrowRight: () => camera.pan(KEY_STEP, 0),
    ArrowUp: () => camera.pan(0, -KEY_STEP),
    ArrowDown: () => camera.pan(0, KEY_STEP),
    "+": () => camera.zoom(2),
    "=": () => camera.zoom(2),
    "-": () => camera.zoom(0.5),
    0: () => { camera.showsAll = true; },
  };
  canvas.addEventListener("keydown", (event) => {
    const act = keys[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
    moved();
  });
}
