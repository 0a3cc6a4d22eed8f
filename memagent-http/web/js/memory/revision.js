/** A revision: its old and new text, and the two ways to overrule it. */

/** @import { Memory, Remembered, Split } from "../wire.js" */
import { count } from "../format.js";
import { fill, h, icon } from "../ui/dom.js";
import { actionButton, errorSlot } from "../ui/feedback.js";
import { factSplit, memoryChanged } from "./changes.js";
import { callOn } from "./one.js";

/**
 * Undoes or splits the version that the page shows, and never a later one.
 * @param {Memory} shown
 * @param {"undo" | "split"} how
 */
export async function overrule(shown, how) {
  /** @type {Memory} */
  const { version, content } = await callOn("GET", shown);
  if (version !== shown.version || content !== shown.content) {
    memoryChanged();
    throw new Error(
      `Nothing was done, because this fact has changed since. It now reads: ${content}`,
    );
  }
  /** @type {Split} */
  const result = await callOn("POST", shown, `/${how}`);
  if (how === "split") factSplit(result);
  memoryChanged();
}

/**
 * @param {string} before
 * @param {string} after
 */
export function oldAndNew(before, after) {
  return h(
    "span",
    { class: "old-and-new" },
    h("span", { class: "visually-hidden" }, "Before: "),
    h("del", { dir: "auto" }, before),
    h("span", { class: "visually-hidden" }, " Now: "),
    h("ins", { dir: "auto" }, after),
  );
}

/** @param {Remembered} fact */
export function revision(fact) {
  const before = fact.replaced ?? "";
  const errors = errorSlot();
  const element = h("div", { class: "revision", tabindex: "-1" });

  /**
   * @param {string} label
   * @param {"undo" | "split"} how
   * @param {string} outcome
   * @param {string[]} facts What holds afterwards.
   */
  function remedy(label, how, outcome, facts) {
    async function apply() {
      await overrule(fact, how);
      if (element.contains(document.activeElement)) element.focus({ preventScroll: true });
      const texts = facts.map((text) => h("p", { class: "clamped", dir: "auto" }, text));
      fill(element, h("strong", { role: "status" }, outcome), ...texts);
    }
    return actionButton("button compact", errors, apply, label);
  }

  fill(
    element,
    h("strong", {}, icon("edit"), "Revised"),
    oldAndNew(before, fact.content),
    h(
      "div",
      { class: "inline" },
      remedy("Undo", "undo", "Undone. It reads as before:", [before]),
      remedy("Both are true", "split", "Both are kept:", [before, fact.content]),
    ),
    errors,
  );
  return element;
}

/** @param {number} masked */
export function maskedNotice(masked) {
  const text = `${count(masked, "secret")} ${masked === 1 ? "was" : "were"} masked, and not stored.`;
  return masked > 0 && h("p", { class: "note", role: "status" }, text);
}
