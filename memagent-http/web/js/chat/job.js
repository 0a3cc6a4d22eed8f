/** Following the background job that stores what a message said. */

/** @import { Job } from "../wire.js" */
import { find } from "../http.js";

const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 3000;

/**
 * Waits for a job to be done or to fail, through any outage.
 * @param {string} id
 * @returns {Promise<Job | null>} `null` if it was erased along with the memories.
 */
export async function jobEnd(id) {
  for (let wait = FIRST_WAIT_MS; ; wait = Math.min(wait * 1.5, LONGEST_WAIT_MS)) {
    await new Promise((resolve) => setTimeout(resolve, wait));
    /** @type {Job | null | undefined} */
    const job = await find(`jobs/${id}`).catch(() => undefined);
    if (job === null || job?.status === "done" || job?.status === "failed") return job;
  }
}

/**
 * @typedef {object} Saving A message on its way into memory.
 * @property {string} session
 * @property {Promise<unknown>} queued Settles once the page has nothing more to send for it.
 * @property {Promise<unknown>} ended Settles once its job has ended.
 */

/** @type {Set<Saving>} */
const savings = new Set();

/** @param {Saving} saving */
export function track(saving) {
  savings.add(saving);
  saving.ended.finally(() => savings.delete(saving));
}

/** @param {string} session */
export function savingsOf(session) {
  return [...savings].filter((saving) => saving.session === session);
}
