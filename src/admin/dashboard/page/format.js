// Figures and phases in words.

/** In the order in which the server sends them. */
export const PHASES = ["inbox", "presences", "scripts", "physics", "encode", "cull", "publish", "between_frames", "backup"];

/** @param {string} phase */
export function phaseName(phase) {
  return capitalised(phase.replace("_", " "));
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {number} value */
export function count(value) {
  return value.toLocaleString("en");
}

/**
 * @param {number} value
 * @param {string} noun
 */
export function counted(value, noun) {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** @param {number} value */
export function decimal(value) {
  return value.toFixed(value < 1 ? 2 : value < 100 ? 1 : 0);
}

/** @param {number} value */
export function ms(value) {
  return `${decimal(value)} ms`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 60) return `${Math.floor(seconds)} s`;
  if (seconds < 2 * 3600) return `${Math.floor(seconds / 60)} min`;
  return seconds < 48 * 3600 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86400)} days`;
}

/** @param {number} seconds */
export function ago(seconds) {
  return seconds < 2 ? "just now" : `${duration(seconds)} ago`;
}

/** @param {Date} date */
export function moment(date) {
  const time = date.toLocaleTimeString([], { hourCycle: "h23" });
  const isToday = date.toDateString() === new Date().toDateString();
  return isToday ? time : `${date.toLocaleDateString([], { month: "short", day: "numeric" })} ${time}`;
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} amount
 */
export function sum(items, amount) {
  return items.reduce((total, item) => total + amount(item), 0);
}

/**
 * The least of 1, 2 or 5 times a power of ten that is no less than the value.
 * @param {number} value
 */
export function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((step) => step * power >= value) ?? 10);
}
