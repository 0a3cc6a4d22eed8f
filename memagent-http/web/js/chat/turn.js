/** How one message and its reply look. */

/** @import { Recalled, Remembered } from "../wire.js" */
import { now } from "../clock.js";
import { count } from "../format.js";
import { newId } from "../id.js";
import { copyButton } from "../ui/copy.js";
import { button, fill, h, icon, setText } from "../ui/dom.js";
import { actionButton, announce } from "../ui/feedback.js";
import { learnt } from "./learnt.js";
import { ReplyText } from "./reply-text.js";

const ENDINGS = {
  whole: "",
  stopped: "You stopped this reply.",
  truncated: "This reply was cut off at the model’s length limit.",
};

export class Turn {
  id = newId();
  typedAt = new Date(now()).toISOString();
  /** Whether the reply has ended without failing, so that later turns can build on it. */
  isAnswered = false;
  /** Whether it shows a failure, of its reply or of remembering it. */
  hasFailed = false;
  /**
   * What went into the reply. It is not known for a conversation that was reopened.
   * @type {Recalled[] | null}
   */
  recalled = null;
  /** @type {Remembered[]} */
  stored = [];
  text = new ReplyText();

  #ending = h("p", { class: "reply-ending" });
  #recallLabel = h("span");
  #recallBadge = button(
    "badge recalled",
    () => this.#onInspect(),
    icon("recall"),
    this.#recallLabel,
  );
  #copy = copyButton("button quiet compact", "Copy", () => this.text.answer);
  #learnt = h("div", { class: "contents learnt" });
  #problem = h("div", { class: "contents" });
  #body = h(
    "div",
    { class: "reply", tabindex: "-1" },
    h("span", { class: "visually-hidden" }, "Reply:"),
    this.text.element,
    this.#ending,
    h("div", { class: "badges" }, this.#recallBadge, this.#copy, this.#learnt),
    this.#problem,
  );
  #onInspect;

  /**
   * @param {string} message
   * @param {{onSelect: () => void, onInspect: () => void}} listener
   */
  constructor(message, { onSelect, onInspect }) {
    this.message = message;
    this.#onInspect = onInspect;
    this.#recallBadge.hidden = true;
    this.#body.addEventListener("click", ({ target }) => {
      const isControl = target instanceof Element && target.closest("a, button, summary");
      if (!isControl && this.recalled) onSelect();
    });
    const speaker = h("span", { class: "visually-hidden" }, "You:");
    const said = message && h("p", { class: "said", dir: "auto" }, message);
    this.element = h("li", { class: "turn" }, said && speaker, said, this.#body);
  }

  /** @param {boolean} selected */
  setSelected(selected) {
    this.element.ariaCurrent = selected ? "true" : null;
  }

  /** Clears any earlier attempt and waits for text. */
  begin() {
    this.hasFailed = false;
    this.text.show("");
    this.#problem.replaceChildren();
    this.#copy.hidden = true;
    this.#body.ariaBusy = "true";
  }

  /** @param {Recalled[]} recalled */
  showRecalled(recalled) {
    this.recalled = recalled;
    setText(this.#recallLabel, `${count(recalled.length, "memory", "memories")} recalled`);
    this.#recallBadge.hidden = false;
  }

  /** @param {keyof typeof ENDINGS} ending */
  finish(ending) {
    this.isAnswered = true;
    this.#ending.textContent = ENDINGS[ending];
    this.#copy.hidden = this.text.answer === "";
    this.#body.ariaBusy = null;
  }

  /**
   * Shows a turn of a kept conversation.
   * @param {string} reply Empty if none was kept.
   */
  restore(reply) {
    this.text.show(reply);
    this.finish("whole");
    this.#body.hidden = reply === "";
  }

  /**
   * @param {string} reason
   * @param {Record<string, () => Promise<unknown>>} remedies By the label of their buttons.
   */
  fail(reason, remedies) {
    this.hasFailed = true;
    const controls = Object.entries(remedies).map(([label, remedy]) =>
      actionButton("button", null, remedy, label),
    );
    const text = h("p", { role: "alert" }, reason);
    this.#body.ariaBusy = null;
    this.#learnt.replaceChildren();
    fill(this.#problem, h("div", { class: "error with-action" }, text, ...controls));
  }

  showStoring() {
    this.hasFailed = false;
    if (this.#problem.contains(document.activeElement)) this.#body.focus({ preventScroll: true });
    this.#problem.replaceChildren();
    fill(this.#learnt, h("span", { class: "badge waiting" }, "Remembering…"));
  }

  /**
   * @param {Remembered[]} facts
   * @param {number} leftOut
   */
  showStored(facts, leftOut) {
    this.stored = facts;
    fill(this.#learnt, ...learnt(this.message, facts, leftOut));
    announce(Array.from(this.#learnt.children, (part) => part.textContent).join(". "));
  }
}
