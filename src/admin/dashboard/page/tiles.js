// The map's pictures of the ground, fetched one at a time as they come into view.

import { get } from "./api.js";
import { CELL } from "./camera.js";

/** @import { Camera } from "./camera.js" */
/** @import { Region } from "./types.d.ts" */

const MAX_LEVEL = 8;
const MAX_KEPT = 256;
const FRESH_MS = 120_000;
const RETRY_MS = 5000;
/** The server draws every region in a tile when it is first asked for. */
const PATIENCE_MS = 120_000;

export class Tiles {
  /** @type {Map<string, {picture?: ImageBitmap, due: number}>} */
  #kept = new Map();
  #isFetching = false;

  /** @param {() => void} arrived */
  constructor(arrived) {
    this.arrived = arrived;
  }

  /**
   * Coarser tiles that it has stand in until the right ones come. They may reach past the region.
   * @param {CanvasRenderingContext2D} pen
   * @param {Camera} camera
   * @param {Region} region
   */
  draw(pen, camera, { location: [west, south], size }) {
    const fitting = Math.round(1 - Math.log2(camera.scale * devicePixelRatio));
    const wanted = Math.min(Math.max(fitting, 1), MAX_LEVEL);
    for (let level = MAX_LEVEL; level >= wanted; level--) {
      const cells = 2 ** (level - 1);
      for (let x = west - (west % cells); x < west + size / CELL; x += cells) {
        for (let y = south - (south % cells); y < south + size / CELL; y += cells) {
          const [box, name] = [camera.square([x, y], cells * CELL), `map-${level}-${x}-${y}-objects.jpg`];
          if (!camera.sees(box)) continue;
          const { picture, due = 0 } = this.#kept.get(name) ?? {};
          // The extra half pixel hides the seams.
          if (picture) pen.drawImage(picture, box.x, box.y, box.width + 0.5, box.height + 0.5);
          if (level === wanted && due < Date.now() && !this.#isFetching) void this.#fetch(name);
        }
      }
    }
  }

  /** @param {string} name */
  async #fetch(name) {
    this.#isFetching = true;
    const tile = { ...this.#kept.get(name), due: Date.now() + RETRY_MS };
    try {
      tile.picture = await createImageBitmap(await (await get("tile", { name }, PATIENCE_MS)).blob());
      tile.due = Date.now() + FRESH_MS;
    } catch {
      // The region stays plain, and the page says so if the server is gone.
    }
    this.#kept.delete(name);
    this.#kept.set(name, tile);
    for (const oldest of [...this.#kept.keys()].slice(0, -MAX_KEPT)) this.#kept.delete(oldest);
    this.#isFetching = false;
    this.arrived();
  }
}
