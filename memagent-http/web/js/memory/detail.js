/** The dialog about one memory: all of its text, the words that it came from, and its versions. */

/** @import { Memory, Version } from "../wire.js" */
/** @import { Reference } from "./one.js" */
import { dateTime, label, line } from "../format.js";
import { openDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { actionButton, errorSlot } from "../ui/feedback.js";
import { Loader } from "../ui/loader.js";
import { deleteMemory } from "./actions.js";
import { editMemory } from "./editor.js";
import { callOn, current, isEditable } from "./one.js";
import { overrule } from "./revision.js";

/** A fact that is often repeated has many messages behind it. */
const SOURCES_SHOWN = 5;

/** @type {Record<string, string>} */
const REASONS = {
  stated: "Stored as it was said",
  extracted: "Learnt from a message",
  edited: "Edited by hand",
  revised: "A newer statement replaced the one before",
  "restored by undo": "Brought back by Undo",
  "stated again later": "Said again later, so it held again",
  "an older statement, filed in the past": "Learnt later, but said before what follows it",
};

/** @param {string} reason */
export function inPlainWords(reason) {
  return Object.hasOwn(REASONS, reason) ? REASONS[reason] : label(reason);
}

/** @param {Version} version */
function entry({ content, at, valid_to, reason, undone }) {
  const state = undone ? "Undone" : valid_to === null ? "Current" : "Earlier";
  const note = ` · ${line(`Said ${dateTime(at)}`, inPlainWords(reason))}`;
  return h(
    "li",
    { "data-state": state.toLowerCase() },
    h("p", { class: "version-content", dir: "auto" }, content),
    h("p", { class: "muted small" }, h("strong", {}, state), note),
  );
}

/** @param {Memory} message */
function quotation({ content, subject, role, at }) {
  const who = line(label(subject ?? role ?? "user"), dateTime(at));
  const words = h("p", { class: "version-content", dir: "auto" }, content);
  return h("li", {}, words, h("p", { class: "muted small" }, who));
}

/** @param {Reference} reference */
async function fetchAll(reference) {
  /** @type {Memory} */
  const memory = await callOn("GET", reference);
  const latest = memory.sources.slice(-SOURCES_SHOWN).map((id) => ({ ...reference, id }));
  /** @type {[Version[], Memory[]]} */
  const [versions, sources] = await Promise.all([
    callOn("GET", reference, "/history"),
    current(latest),
  ]);
  return { memory, versions, sources };
}

/**
 * @param {Version[]} versions
 * @param {Memory[]} sources
 */
function story(versions, sources) {
  const none = "No kept message is behind it: it was added directly, or its message was not kept.";
  return [
    h("ol", { class: "versions", "aria-label": "Versions" }, ...versions.map(entry).reverse()),
    h("h3", {}, "Where it came from"),
    sources.length > 0
      ? h("ul", { class: "quotations", "aria-label": "Sources" }, ...sources.map(quotation))
      : h("p", { class: "muted small" }, none),
  ];
}

/** @param {Reference} reference */
export function showDetail(reference) {
  const body = h("div", { class: "stack detail", tabindex: "0" });
  const errors = errorSlot();
  const actions = h("div", { class: "dialog-actions" });

  /**
   * @param {string} className
   * @param {() => Promise<unknown>} change
   * @param {string} text
   */
  function control(className, change, text) {
    // After a failure too, since the page may have been showing an old version.
    const apply = () => change().finally(() => dialog.open && loader.load());
    return actionButton(className, errors, apply, text);
  }

  /** @param {Awaited<ReturnType<typeof fetchAll>>} found */
  function show({ memory, versions, sources }) {
    const isFact = memory.kind === "fact";
    const wasRevised = versions.some(
      ({ undone, content }) => !undone && content !== memory.content,
    );
    const remove = async () => (await deleteMemory(memory)) && dialog.close();
    if (actions.contains(document.activeElement)) body.focus();
    if (isFact) fill(body, ...story(versions, sources));
    else fill(body, h("ul", { class: "quotations" }, quotation(memory)));
    if (!isEditable(memory)) return;
    fill(
      actions,
      control("button quiet danger", remove, "Delete"),
      isFact && control("button", () => editMemory(memory), "Edit"),
      wasRevised && control("button", () => overrule(memory, "split"), "Both are true"),
      wasRevised && control("button", () => overrule(memory, "undo"), "Undo"),
    );
  }

  const loader = new Loader("Loading…", () => fetchAll(reference), show);
  const dialog = openDialog("History", loader.element, body, errors, actions);
  loader.load();
}
