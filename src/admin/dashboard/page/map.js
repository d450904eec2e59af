// The map of the regions and their avatars.

import { CELL, Camera, overlap, steer } from "./camera.js";
import { byId } from "./dom.js";
import { count, roundUp } from "./format.js";
import { isUnwell } from "./health.js";
import { Labels } from "./labels.js";
import { Surface } from "./surface.js";
import { Tiles } from "./tiles.js";

/** @import { Live, Region } from "./types.d.ts" */

/** In pixels: a region is never drawn smaller than the first, and below the second it stays plain. */
const MIN_SIDE = 8;
const DETAILED_SIDE = 20;
/** From this side on, its name goes inside it. */
const ROOMY_SIDE = 56;
/** Pixels to the metre from which avatars are named. */
const NAMING_SCALE = 2.5;
const GLIDE_MS = 1000;
/** An avatar that has gone further between two readings has teleported. */
const MAX_GLIDE_METRES = 40;
const REDRAW_MS = 50;

export class WorldMap {
  #camera = new Camera();
  #surface = new Surface("map", () => this.#draw());
  #tiles = new Tiles(() => this.#draw());
  /** @type {Region[]} */
  #regions = [];
  #selected = "";
  /** @type {Map<string, {name: string, from: number[], to: number[]}>} */
  #avatars = new Map();
  #readAt = 0;
  #timer = 0;

  /** @param {(id: string) => void} select */
  constructor(select) {
    const camera = this.#camera;
    steer(this.#surface.canvas, camera, () => this.#draw(), (x, y) => {
      const hit = this.#regions.find((it) => overlap(this.#box(it), { x: x - 2, y: y - 2, width: 4, height: 4 }));
      if (hit) select(hit.id);
    });
    const tools = {
      "zoom-in": () => camera.zoom(2),
      "zoom-out": () => camera.zoom(0.5),
      "zoom-region": () => this.#frame(this.#selected),
      "zoom-all": () => { camera.showsAll = true; },
    };
    for (const [id, act] of Object.entries(tools)) {
      byId(id).addEventListener("click", () => {
        act();
        this.#draw();
      });
    }
  }

  /** @param {Live} live */
  show({ status, censuses, selected }) {
    const before = new Map([...this.#avatars].map(([id, it]) => [id, this.#place(it)]));
    const glides = !matchMedia("(prefers-reduced-motion)").matches;
    this.#avatars.clear();
    for (const region of status.regions) {
      for (const { id, name, position } of censuses[region.id]?.avatars ?? []) {
        const to = region.location.map((cell, axis) => cell * CELL + position[axis]);
        const from = before.get(id) ?? to;
        const isNear = Math.hypot(to[0] - from[0], to[1] - from[1]) < MAX_GLIDE_METRES;
        this.#avatars.set(id, { name, from: glides && isNear ? from : to, to });
      }
    }
    [this.#regions, this.#selected, this.#readAt] = [status.regions, selected?.id ?? "", performance.now()];
    this.#draw();
  }

  /**
   * Goes to a region, unless it can be seen well already.
   * @param {string} id
   */
  reveal(id) {
    const box = this.#regions.filter((it) => it.id === id).map((it) => this.#box(it))[0];
    if (box && !(this.#camera.sees(box) && box.width >= 3 * DETAILED_SIDE)) this.#frame(id);
  }

  /** @param {string} id */
  #frame(id) {
    this.#camera.showsAll = false;
    this.#camera.fit(this.#regions.filter((it) => it.id === id));
  }

  /** @param {{from: number[], to: number[]}} avatar */
  #place({ from, to }) {
    const progress = Math.min((performance.now() - this.#readAt) / GLIDE_MS, 1);
    return from.map((start, axis) => start + (to[axis] - start) * progress);
  }

  /** @param {Region} region */
  #box({ location, size }) {
    const { x, y, width } = this.#camera.square(location, size);
    const side = Math.max(width, MIN_SIDE);
    return { x: x - (side - width) / 2, y: y - (side - width) / 2, width: side, height: side };
  }

  #draw() {
    const camera = Object.assign(this.#camera, this.#surface.begin());
    if (camera.showsAll) camera.fit(this.#regions);
    this.#drawSea();
    const rank = (/** @type {Region} */ it) => 2 * Number(it.id === this.#selected) + Number(isUnwell(it));
    const seen = this.#regions.filter((it) => camera.sees(this.#box(it)));
    seen.sort((a, b) => rank(a) - rank(b) || a.root_agents - b.root_agents);
    for (const region of seen) this.#drawRegion(region);
    const dots = this.#drawAvatars();
    const labels = new Labels(this.#surface, seen.map((it) => this.#box(it)).filter((box) => box.width < ROOMY_SIDE));
    this.#drawRuler(labels);
    for (const region of seen.reverse()) this.#nameRegion(labels, region);
    for (const { name, x, y } of camera.scale >= NAMING_SCALE ? dots : []) {
      labels.beside({ name }, { x: x - 4, y: y - 4, width: 8, height: 8 });
    }

    clearTimeout(this.#timer);
    if (dots.length > 0 && performance.now() < this.#readAt + GLIDE_MS) {
      this.#timer = setTimeout(() => this.#draw(), REDRAW_MS);
    }
  }

  #drawSea() {
    const [{ pen }, { width, height, scale }] = [this.#surface, this.#camera];
    pen.fillStyle = this.#surface.colour("sea");
    pen.fillRect(0, 0, width, height);
    const step = CELL * scale * 2 ** Math.max(Math.ceil(Math.log2(32 / (CELL * scale))), 0);
    const origin = this.#camera.point(0, 0);
    pen.fillStyle = this.#surface.colour("sea-line");
    for (let x = origin.x % step; x < width; x += step) pen.fillRect(Math.round(x), 0, 1, height);
    for (let y = origin.y % step; y < height; y += step) pen.fillRect(0, Math.round(y), width, 1);
  }

  /** @param {Region} region */
  #drawRegion(region) {
    const [{ pen }, { x, y, width: side }] = [this.#surface, this.#box(region)];
    const [isSelected, unwell] = [region.id === this.#selected, isUnwell(region)];
    const outline = new Path2D();
    outline.rect(x, y, side, side);
    pen.save();
    pen.clip(outline);
    pen.fillStyle = this.#surface.colour("land");
    pen.fill(outline);
    const isRunning = region.state === "awake" || region.state === "asleep";
    if (isRunning && side >= DETAILED_SIDE) this.#tiles.draw(pen, this.#camera, region);
    pen.restore();
    pen.strokeStyle = this.#surface.colour(unwell ? "bad" : isSelected ? "ink" : side < DETAILED_SIDE ? "quiet" : "card");
    pen.lineWidth = isSelected || unwell ? 2 : 1;
    pen.setLineDash(unwell ? [6, 3] : []);
    pen.stroke(outline);
    pen.setLineDash([]);
  }

  /** They lie on pictures of the ground, so their colours do not follow the theme. */
  #drawAvatars() {
    const { pen } = this.#surface;
    const all = [...this.#avatars.values()].map((avatar) => {
      const [east, north] = this.#place(avatar);
      return { name: avatar.name, ...this.#camera.point(east, north), width: 1, height: 1 };
    });
    const dots = all.filter((dot) => this.#camera.sees(dot));
    const radius = Math.min(2 + this.#camera.scale * 1.5, 4.5);
    Object.assign(pen, { fillStyle: "#ffe14d", strokeStyle: "#19211d", lineWidth: 1 });
    for (const { x, y } of dots) {
      pen.beginPath();
      pen.arc(x, y, radius, 0, 2 * Math.PI);
      pen.fill();
      pen.stroke();
    }
    return dots;
  }

  /**
   * @param {Labels} labels
   * @param {Region} region
   */
  #nameRegion(labels, region) {
    const [box, isBad] = [this.#box(region), isUnwell(region)];
    const label = { name: region.name, note: isBad ? "!" : region.root_agents > 0 ? count(region.root_agents) : "", isBad };
    if (box.width < ROOMY_SIDE) labels.beside(label, box);
    else labels.at(label, Math.max(box.x, 0) + 4, Math.max(box.y, 0) + 4);
  }

  /** @param {Labels} labels */
  #drawRuler(labels) {
    const [{ pen }, { scale, height }] = [this.#surface, this.#camera];
    const metres = roundUp(40 / scale);
    labels.at({ name: metres < 1000 ? `${metres} m` : `${count(metres / 1000)} km` }, 10, height - 34);
    pen.fillStyle = this.#surface.colour("ink");
    pen.fillRect(10, height - 13, metres * scale, 2);
  }
}
