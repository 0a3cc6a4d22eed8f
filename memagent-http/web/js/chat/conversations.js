/** The dialog that lists kept conversations, to reopen or delete. */

/** @import { Conversation, Memory } from "../wire.js" */
import { count, dateTime, describe, line } from "../format.js";
import { call, first, hasStatus } from "../http.js";
import { memoryChanged } from "../memory/changes.js";
import { here, nameOf } from "../place.js";
import { ask, openDialog } from "../ui/dialog.js";
import { button, h } from "../ui/dom.js";
import { actionButton, errorSlot, toast } from "../ui/feedback.js";
import { listing, titled } from "../ui/listing.js";
import { savingsOf } from "./job.js";

/** @typedef {{message: string, reply: string}} KeptTurn Either is empty if it was not kept. */

/**
 * @param {string} session_id
 * @returns {Promise<KeptTurn[]>}
 */
async function turnsOf(session_id) {
  /** @type {{items: Memory[]}} */
  const { items } = await first("memories", { kind: "message", session_id }, Infinity);
  /** @type {KeptTurn[]} */
  const turns = [];
  for (const { role, content } of items.sort((a, b) => (a.position ?? 0) - (b.position ?? 0))) {
    const last = turns.at(-1);
    if (role === "user") turns.push({ message: content, reply: "" });
    else if (last?.reply === "") last.reply = content;
    else turns.push({ message: "", reply: content });
  }
  return turns;
}

/**
 * Erases a session's messages in the place on screen. From the general memory the server would
 * cover every scope, so the messages of a session that is also in one are erased singly.
 * @param {string} session_id
 */
async function eraseHere(session_id) {
  const everywhere = { kind: "message", session_id, scope: "*" };
  /** @type {Memory[]} */
  const all =
    here.scope === null && !here.shared
      ? (await first("memories", everywhere, Infinity)).items
      : [];
  if (all.every(({ scope }) => scope === null)) {
    await call("DELETE", `conversations?${new URLSearchParams({ session_id })}`);
    return;
  }
  for (const { id } of all.filter(({ scope }) => scope === null)) {
    await call("DELETE", `memory/${id}`).catch((error) => {
      if (!hasStatus(error, 404)) throw error;
    });
  }
}

/**
 * Erases a conversation, along with those of its messages that are still on their way into memory.
 * @param {string} session
 * @param {() => void} onErased Called again if some of them had to be waited for.
 */
async function erase(session, onErased) {
  const savings = savingsOf(session);
  await Promise.all(savings.map(({ queued }) => queued));
  await eraseHere(session);
  onErased();
  if (savings.length === 0) return;
  // The server also queues a stopped turn by itself, and may do so after the erasure.
  Promise.all(savings.map(({ ended }) => ended))
    .then(() => eraseHere(session))
    .then(onErased, (error) => toast(`Some of that conversation may remain. ${describe(error)}`));
}

/**
 * @param {string} title
 * @param {() => Promise<unknown>} action
 */
function askToDelete(title, action) {
  const warning = "Its messages go, and the facts learnt from them stay. This cannot be undone.";
  return ask({
    title: "Delete this conversation?",
    content: [h("blockquote", { dir: "auto" }, title), h("p", {}, warning)],
    verb: "Delete",
    destructive: true,
    action,
  });
}

/**
 * @param {object} listener
 * @param {(session: string, turns: KeptTurn[]) => void} listener.onOpen
 * @param {(session: string) => unknown} listener.onDeleting Stops any reply in that session.
 * @param {(session: string) => unknown} listener.onDeleted
 */
export function showConversations({ onOpen, onDeleting, onDeleted }) {
  const errors = errorSlot();

  function refresh() {
    memoryChanged();
    if (dialog.open) list.load();
  }

  /** @param {Conversation} conversation */
  function row(conversation) {
    const { session_id, title, messages, at } = conversation;
    async function open() {
      const turns = await turnsOf(session_id);
      if (!dialog.open) return;
      dialog.close();
      onOpen(session_id, turns);
    }
    async function remove() {
      const action = () => {
        onDeleting(session_id);
        return erase(session_id, refresh);
      };
      if (await askToDelete(title, action)) onDeleted(session_id);
    }
    const removal = button("button quiet danger", remove, "Delete");
    removal.ariaLabel = `Delete ${title}`;
    const about = line(dateTime(at), count(messages, "message"));
    return {
      element: h("li", {}, titled(actionButton("link", errors, open, title), about), removal),
    };
  }

  const list = listing({
    name: "Conversations",
    empty: "None yet. A conversation appears here if “Keep conversations” is on while you chat.",
    fetch: (most) => first("conversations", {}, most),
    keyOf: (/** @type {Conversation} */ { session_id }) => session_id,
    row,
  });
  const about = h("p", { class: "muted" }, `Kept word for word in ${nameOf(here)}.`);
  const dialog = openDialog("Conversations", about, errors, list.element);
  list.load();
}
