/** Getting one message answered, and seeing that it is remembered however the reply ends. */

/** @import { ChatMessage, ChatRequest, Memory, Remembered } from "../wire.js" */
/** @import { Turn } from "./turn.js" */
import { call, first } from "../http.js";
import { memoryChanged } from "../memory/changes.js";
import { jobEnd } from "./job.js";

/** The server reads only this many earlier messages. */
const HISTORY = 10;
/** At three bytes each, this many UTF-16 units stay well within the limit on a message. */
const LONGEST = 16_000;

/** @param {string} text */
function clipped(text) {
  return text.slice(0, LONGEST).toWellFormed();
}

/**
 * @param {Turn[]} turns
 * @returns {ChatMessage[]}
 */
export function historyOf(turns) {
  /** @type {ChatMessage[]} */
  const history = [];
  for (const { message, text } of turns.filter((turn) => turn.isAnswered).slice(-HISTORY)) {
    history.push({ role: "user", content: clipped(message) });
    history.push({ role: "assistant", content: clipped(text.answer) });
  }
  return history.filter(({ content }) => content).slice(-HISTORY);
}

/**
 * Queues a turn whose reply was stopped, since the server may never have seen it. The ids are those
 * that the server gives it, so nothing is kept twice.
 * @param {Turn} turn
 * @param {ChatRequest} request
 * @param {string} reply What to keep of it.
 * @returns {Promise<{job_id: string}>}
 */
export function queueStopped(turn, request, reply) {
  const said = { id: turn.id, role: "user", content: turn.message, at: turn.typedAt };
  const answered = { id: `${turn.id}:reply`, role: "assistant", content: clipped(reply) };
  return call("POST", "ingest", {
    messages: reply && request.keep_messages ? [said, answered] : [said],
    history: request.conversation_history,
    session_id: request.session_id,
    keep_messages: request.keep_messages,
    wait: false,
  });
}

/**
 * Finds what a stopped turn stored. The server may have queued it too, so its own job cannot tell.
 * @param {Turn} turn
 * @param {ChatRequest} request
 * @returns {Promise<Remembered[]>}
 */
export async function storedBy(turn, { session_id }) {
  /** @type {{items: Memory[]}} */
  const { items } = await first("memories", { session_id }, 1000).catch(() => ({ items: [] }));
  return items
    .filter(({ source_id }) => source_id === turn.id)
    .map((fact) => ({ ...fact, outcome: "created", replaced: null, masked: 0 }));
}

/**
 * @typedef {object} Queued A turn that the server has.
 * @property {string | null | undefined} jobId
 * @property {(facts: Remembered[]) => Promise<Remembered[]>} factsOf Gives all that the turn stored.
 */

/**
 * Follows the job that stores a turn, and shows what came of it.
 * @param {Turn} turn
 * @param {Queued} queued
 * @param {(reason: string) => void} onLost Called if it fails once the turn has left the page.
 * @returns {Promise<boolean>} Whether the turn was remembered.
 */
export async function watch(turn, { jobId, factsOf }, onLost) {
  turn.showStoring();
  const job = jobId ? await jobEnd(jobId) : null;
  if (job?.status === "failed") {
    const reason = `This message was not remembered: ${job.reason}`;
    const Retry = async () => {
      await call("POST", `jobs/${jobId}/retry`);
      watch(turn, { jobId, factsOf }, onLost);
    };
    if (turn.element.isConnected) turn.fail(reason, { Retry });
    else onLost(String(job.reason));
    return false;
  }
  // A job gives its facts as they stand now, which may be as another message left them.
  const own = (job?.facts ?? []).map((fact) =>
    fact.source_id === turn.id ? fact : { ...fact, replaced: null },
  );
  const facts = await factsOf(own);
  turn.showStored(facts, job?.left_out ?? 0);
  memoryChanged(facts.filter(({ outcome }) => outcome !== "duplicate"));
  return true;
}
