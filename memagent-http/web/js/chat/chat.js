/** The conversation: its session, its turns, and which of them is selected. */

/** @import { ChatRequest, Me, Recalled } from "../wire.js" */
/** @import { KeptTurn } from "./conversations.js" */
/** @import { Queued } from "./exchange.js" */
import { describe } from "../format.js";
import { newId } from "../id.js";
import { followSplits } from "../memory/changes.js";
import { byId } from "../ui/dom.js";
import { announce, toast } from "../ui/feedback.js";
import { Composer } from "./composer.js";
import { showConversations } from "./conversations.js";
import { historyOf, queueStopped, storedBy, watch } from "./exchange.js";
import { followEnd } from "./follow.js";
import { track } from "./job.js";
import { streamReply } from "./stream.js";
import { Turn } from "./turn.js";

/**
 * @typedef {object} ChatListener
 * @property {(recalled: Recalled[] | null) => void} onRecalled The selected reply's memories changed.
 * @property {() => void} onSelect Someone clicked a reply.
 * @property {() => void} onInspect Someone asked what the selected reply recalled.
 */

export class Chat {
  #session = "";
  /** @type {Turn[]} */
  #turns = [];
  /** @type {Turn | null} */
  #selected = null;
  /** @type {{turn: Turn, stop: AbortController} | null} */
  #replying = null;
  #toEnd = followEnd(byId("chat-scroll"), byId("turns"));
  #composer;
  #hasModel;
  #listener;

  /**
   * @param {Me} me
   * @param {ChatListener} listener
   */
  constructor({ username, model }, listener) {
    this.#hasModel = model !== null;
    this.#listener = listener;
    this.#composer = new Composer(username, {
      onSend: (text) => this.say(text) !== null,
      onStop: () => this.#replying?.stop.abort(),
    });
    this.#setSession(newId());
    followSplits(() =>
      this.#turns.flatMap(({ recalled, stored }) => [...(recalled ?? []), ...stored]),
    );

    byId("new-session").addEventListener("click", () => this.newSession());
    byId("clear-chat").addEventListener("click", () =>
      this.#clear("Chat cleared", "Your memories and kept messages are untouched."),
    );
    byId("conversations").addEventListener("click", () =>
      showConversations({
        onOpen: (session, turns) => this.#reopen(session, turns),
        onDeleting: (session) => session === this.#session && this.#replying?.stop.abort(),
        onDeleted: (session) => session === this.#session && this.newSession(),
      }),
    );
  }

  focus() {
    this.#composer.focus();
  }

  /**
   * Sends a message, unless it is blank or a reply is still arriving.
   * @param {string} text
   * @returns {Promise<boolean> | null} Whether it was answered and remembered; `null` if not sent.
   */
  say(text) {
    const message = text.trim();
    if (message === "" || this.#replying) return null;
    const turn = this.#add(message);
    this.#composer.hold(turn);
    this.#toEnd();
    return this.#answer(turn);
  }

  newSession() {
    this.#setSession(newId());
    this.#clear("A new session", "Whatever it knows now comes from memory.");
  }

  /** @param {string} session */
  #setSession(session) {
    this.#session = session;
    byId("session-id").textContent = `session ${session.slice(-6)}`;
  }

  /**
   * @param {string} session
   * @param {KeptTurn[]} turns
   */
  #reopen(session, turns) {
    this.#setSession(session);
    this.#clear("Conversation reopened", "Carry on where it ended.");
    for (const { message, reply } of turns) this.#add(message).restore(reply);
    this.#toEnd();
  }

  /** @param {string} message */
  #add(message) {
    const turn = new Turn(message, {
      onSelect: () => {
        this.#select(turn);
        this.#listener.onSelect();
      },
      onInspect: () => {
        this.#select(turn);
        this.#listener.onInspect();
      },
    });
    this.#turns.push(turn);
    byId("chat-empty").hidden = true;
    byId("turns").append(turn.element);
    return turn;
  }

  /**
   * @param {string} title
   * @param {string} text
   */
  #clear(title, text) {
    for (const turn of this.#turns.toReversed()) {
      if (turn.hasFailed) this.#composer.giveBack(turn);
    }
    this.#replying?.stop.abort();
    this.#setReplying(null);
    this.#turns = [];
    this.#select(null);
    byId("turns").replaceChildren();
    byId("chat-empty-title").textContent = title;
    byId("chat-empty-text").textContent = text;
    byId("chat-empty").hidden = false;
    announce(`${title}. ${text}`);
  }

  /** @param {Turn | null} turn */
  #select(turn) {
    this.#selected?.setSelected(false);
    this.#selected = turn;
    turn?.setSelected(true);
    this.#listener.onRecalled(turn && (turn.recalled ?? []));
  }

  /** @param {{turn: Turn, stop: AbortController} | null} replying */
  #setReplying(replying) {
    this.#replying = replying;
    this.#composer.setReplying(replying !== null);
  }

  /**
   * @param {Turn} turn
   * @param {string} [at] When a message that is sent again was typed.
   */
  #answer(turn, at) {
    const queued = this.#exchange(turn, at);
    const ended = queued.then(
      (it) => it !== null && watch(turn, it, (reason) => this.#lose(turn, reason)),
    );
    track({ session: this.#session, queued, ended });
    return ended;
  }

  /**
   * @param {Turn} turn
   * @param {string} [at]
   * @returns {Promise<Queued | null>} `null` if it failed.
   */
  async #exchange(turn, at) {
    /** @type {ChatRequest} */
    const request = {
      message: turn.message,
      message_id: turn.id,
      at,
      session_id: this.#session,
      conversation_history: historyOf(this.#turns.slice(0, this.#turns.indexOf(turn))),
      keep_messages: this.#composer.keepsMessages,
    };
    /** @param {Recalled[]} memories */
    const onMemories = (memories) => {
      turn.showRecalled(memories);
      if (turn === this.#selected) this.#listener.onRecalled(memories);
    };
    /** @param {string} text */
    const onText = (text) => turn.text.append(text);

    const stop = new AbortController();
    this.#setReplying({ turn, stop });
    this.#select(turn);
    turn.begin();
    try {
      const reply = await streamReply(request, { onMemories, onText }, stop.signal);
      // Moderation may have left some of the memories out.
      if (reply.memories_used.length !== turn.recalled?.length) onMemories(reply.memories_used);
      turn.text.show(reply.reply);
      turn.finish(reply.truncated ? "truncated" : "whole");
      announce(`Reply: ${turn.text.answer}`);
      this.#composer.release(turn);
      return {
        jobId: reply.job_id,
        factsOf: async (facts) => [...reply.memories_stored, ...facts],
      };
    } catch (error) {
      if (stop.signal.aborted) return this.#keepStopped(turn, request);
      const Retry = async () => this.#retry(turn);
      turn.fail(describe(error), { Edit: async () => this.#withdraw(turn), Retry });
      return null;
    } finally {
      if (this.#replying?.stop === stop) this.#setReplying(null);
    }
  }

  /**
   * @param {Turn} turn
   * @param {ChatRequest} request
   * @returns {Promise<Queued | null>}
   */
  async #keepStopped(turn, request) {
    turn.finish("stopped");
    turn.showStoring();
    try {
      // A reply without a model is a copy of memories, which must not outlive them.
      const { job_id } = await queueStopped(turn, request, this.#hasModel ? turn.text.answer : "");
      this.#composer.release(turn);
      return { jobId: job_id, factsOf: () => storedBy(turn, request) };
    } catch (error) {
      this.#lose(turn, describe(error));
      return null;
    }
  }

  /**
   * @param {Turn} turn
   * @param {string} reason
   */
  #lose(turn, reason) {
    toast(`That message was not remembered, so it is back in the box. ${reason}`);
    this.#withdraw(turn);
  }

  /** @param {Turn} turn */
  #retry(turn) {
    if (this.#replying) return toast("Wait for the current reply to end, then retry.");
    this.focus();
    this.#answer(turn, turn.typedAt);
  }

  /** @param {Turn} turn */
  #withdraw(turn) {
    this.#turns = this.#turns.filter((other) => other !== turn);
    if (turn === this.#selected) this.#select(null);
    turn.element.remove();
    byId("chat-empty").hidden = this.#turns.length > 0;
    this.#composer.giveBack(turn);
  }
}
