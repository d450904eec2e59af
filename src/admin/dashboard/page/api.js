// Calls to the server, and the token that they carry.

const STORED = "heartland-token";

/** There is no token, or the server does not take it. */
export class Unauthorised extends Error {}

/** @param {string} token */
export function keepToken(token) {
  sessionStorage.setItem(STORED, token.trim());
}

/** Takes the token out of the address, so that it is not bookmarked or shown. */
export function takeTokenFromAddress() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return;
  keepToken(token);
  history.replaceState(null, "", location.pathname);
}

/**
 * @param {string} route
 * @param {Record<string, string>} query
 * @param {number} patience in milliseconds
 */
export async function get(route, query, patience) {
  const token = sessionStorage.getItem(STORED);
  if (!token) throw new Unauthorised("");
  // A header cannot carry anything else.
  const reply = /^[ -~]+$/.test(token) && await fetch(`dashboard/${route}?${new URLSearchParams(query)}`, {
    headers: { Authorization: `Bearer ${token}` },
    signal: AbortSignal.timeout(patience),
  });
  if (!reply || reply.status === 401) {
    sessionStorage.removeItem(STORED);
    throw new Unauthorised("The server does not take that token.");
  }
  if (!reply.ok) throw new Error(`HTTP ${reply.status}`);
  return reply;
}
