/** Calls MemoryHub. */

/** @import {Settings} from "./types.js" */

const TIMEOUT_MS = 30_000;

export class HubError extends Error {
  /**
   * @param {string} message
   * @param {number} [status] Absent if no answer came.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {Pick<Settings, "address" | "key">} server
 * @param {string} method
 * @param {string} path After /api/v1/.
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function call({ address, key }, method, path, body) {
  // Anything else would be taken for a path of SillyTavern's own server.
  if (!/^https?:\/\/[^/]/i.test(address)) {
    throw new HubError("The address must start with http:// or https://.");
  }
  if (!/^[!-~]+$/.test(key)) {
    throw new HubError("Paste a key. `memoryhub key create --world tavern` prints one.");
  }
  let response;
  try {
    response = await fetch(`${address.replace(/\/+$/, "")}/api/v1/${path}`, {
      method,
      headers: { Authorization: `Bearer ${key}`, "Content-Type": "application/json" },
      body: body && JSON.stringify(body),
      credentials: "omit",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
  } catch {
    // A browser does not tell a server that is down from one that does not allow this page.
    throw new HubError(
      `MemoryHub does not answer at ${address}. Is it running, with MEMORYHUB_CORS_ORIGINS=${location.origin}?`,
    );
  }
  const reply = response.status === 204 ? {} : await response.json().catch(() => null);
  if (!response.ok || reply === null) {
    throw new HubError(reply?.error?.message ?? `What answers at ${address} is not MemoryHub.`, response.status);
  }
  return reply;
}

/**
 * Gives null in place of a refusal with one of these statuses.
 * @param {Promise<any>} reply
 * @param {number[]} statuses
 */
export async function allowing(reply, ...statuses) {
  try {
    return await reply;
  } catch (error) {
    if (error instanceof HubError && statuses.includes(error.status ?? 0)) return null;
    throw error;
  }
}
