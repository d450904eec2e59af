// A canvas that follows its size on the page and the colour scheme.

import { byId } from "./dom.js";

export class Surface {
  /**
   * @param {string} id
   * @param {() => void} redraw
   */
  constructor(id, redraw) {
    this.canvas = /** @type {HTMLCanvasElement} */ (byId(id));
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.style = getComputedStyle(this.canvas);
    new ResizeObserver(redraw).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  }

  /** Clears it for drawing in CSS pixels, and gives its size in those. */
  begin() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
    if (this.canvas.width !== across || this.canvas.height !== down) {
      Object.assign(this.canvas, { width: across, height: down });
    }
    this.pen.reset();
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = `500 11px ${this.style.fontFamily}`;
    this.pen.textBaseline = "middle";
    return { width, height };
  }

  /** @param {string} name of a colour in the theme */
  colour(name) {
    return this.style.getPropertyValue(`--${name}`);
  }
}
