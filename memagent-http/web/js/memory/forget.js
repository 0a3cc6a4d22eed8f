/** The dialog for smart forget, which says what it would erase before it erases anything. */

/** @import { Decision, Forgotten, Memory } from "../wire.js" */
import { count } from "../format.js";
import { call, first } from "../http.js";
import { newId } from "../id.js";
import { here, nameOf } from "../place.js";
import { openDialog } from "../ui/dialog.js";
import { button, fill, h } from "../ui/dom.js";
import { actionButton, errorSlot, toast, waiting } from "../ui/feedback.js";
import { titled } from "../ui/listing.js";
import { stats } from "../ui/stats.js";
import { memoryChanged } from "./changes.js";
import { inAWeek, lifeOf } from "./life.js";
import { callOn, current } from "./one.js";

const BATCH_SIZE = 20;
/** The sizes to try, up to the most that the server reviews at once. */
const BATCH_SIZES = [BATCH_SIZE, 100, 1000];
/** The metadata key that singles out the facts to erase. */
const MARK = "smart_forget";
const REACH = here.scope === null && !here.shared ? ", outside its scopes" : "";
const ABOUT =
  `This reviews the expired facts in ${nameOf(here)}${REACH}. Each is either erased or kept for ` +
  "another week. Other facts are not touched, and kept messages stay, even those that an erased " +
  "fact came from.";
const PROPOSED = { DELETE: "Erase", KEEP: "Keep" };
const DONE = { DELETE: "Erased", KEEP: "Kept" };

/**
 * What the last review did. It outlives the dialog, since nothing else says what was erased.
 * @type {Decision[] | null}
 */
let lastReport = null;

/**
 * @param {Decision[]} decisions
 * @param {Decision["verdict"]} verdict
 */
function judged(decisions, verdict) {
  return decisions.filter((decision) => decision.reviewed && decision.verdict === verdict);
}

/**
 * @param {Decision[]} decisions
 * @param {typeof DONE} words
 */
function report(decisions, words) {
  const entries = decisions.map(({ content, reason, verdict, reviewed }) => {
    const attributes = { class: "badge", "data-verdict": reviewed && verdict.toLowerCase() };
    const badge = h("span", attributes, reviewed ? words[verdict] : "Not reviewed");
    return h("li", {}, badge, titled(content, reason));
  });
  return [
    stats({
      [words.DELETE]: judged(decisions, "DELETE").length,
      [words.KEEP]: judged(decisions, "KEEP").length,
    }),
    h("ul", { class: "rows decisions", tabindex: "0", "aria-label": "Decisions" }, ...entries),
  ];
}

/** @param {Memory} fact */
function isExpired({ expires_at }) {
  return lifeOf(expires_at).stage === "expired";
}

/**
 * Asks for verdicts, and changes nothing. From the general memory the server reviews every scope,
 * so their facts are left out here, and a batch that held nothing else is widened.
 * @returns {Promise<Decision[]>}
 */
async function review() {
  /** @type {{items: Memory[]}} */
  const { items } = await first("memories", { kind: "fact" }, Infinity);
  if (!items.some(isExpired)) return [];
  const ids = new Set(items.map(({ id }) => id));
  for (const size of BATCH_SIZES) {
    /** @type {Forgotten} */
    const { decisions } = await call("DELETE", `forget?batch_size=${size}&dry_run=true`);
    const own = decisions.filter(({ id }) => ids.has(id));
    if (own.length > 0 || decisions.length < size) return own.slice(0, BATCH_SIZE);
  }
  throw new Error("Too many facts have expired in your scopes. Use Smart Forget there first.");
}

/**
 * Carries out a review, but not on a fact that was reworded, renewed or deleted since.
 *
 * `DELETE /forget` would choose and judge its facts afresh, and a delete by id would take their
 * messages too. So the facts to erase are marked, and then cleared by that mark.
 * @param {Decision[]} proposal
 * @returns {Promise<Decision[]>} Those that were carried out, the erased first.
 */
async function carryOut(proposal) {
  const mark = newId();
  /** @type {Decision[]} */
  const done = [];
  for (const decision of proposal) {
    const [fact] = await current([decision]);
    if (!fact || !isExpired(fact) || fact.content !== decision.content) continue;
    const metadata = { ...fact.metadata, [MARK]: mark };
    const change = decision.verdict === "KEEP" ? { expires_at: inAWeek() } : { metadata };
    await callOn("PATCH", fact, "", change);
    done.push(decision);
  }
  const erased = judged(done, "DELETE");
  if (erased.length > 0) await call("DELETE", "memories", { where: { [MARK]: { eq: mark } } });
  return [...erased, ...judged(done, "KEEP")];
}

export function smartForget() {
  const outcome = h("div", { class: "stack", tabindex: "-1", "aria-live": "polite" });
  const errors = errorSlot();
  const again = actionButton("button", errors, propose, "Review again");
  const close = button("button", () => dialog.close(), "Close");
  const actions = h("div", { class: "dialog-actions" }, close, again);
  const last = h("details", { hidden: lastReport === null });
  const about = h("p", { class: "muted" }, ABOUT);
  const dialog = openDialog("Smart Forget", about, outcome, last, errors, actions);
  fill(
    last,
    h("summary", {}, "What the last review did"),
    lastReport && h("div", { class: "stack" }, ...report(lastReport, DONE)),
  );
  again.click();

  async function propose() {
    fill(outcome, waiting("Reviewing expired facts…"));
    const decisions = await review().finally(() => outcome.replaceChildren());
    if (decisions.length === 0) {
      return fill(
        outcome,
        h("p", { class: "note" }, "Nothing has expired here, so there is nothing to review."),
      );
    }
    const isWhole = decisions.every(({ reviewed }) => reviewed);
    const note = isWhole
      ? "Nothing has been erased yet."
      : "The review failed, so nothing changes.";
    fill(outcome, h("p", { class: "note" }, note), ...report(decisions, PROPOSED));
    if (!isWhole) return;
    const doomed = judged(decisions, "DELETE").length;
    const verb = doomed > 0 ? `Erase ${count(doomed, "fact")}` : "Keep for a week";
    const style = `button primary${doomed > 0 ? " danger" : ""}`;
    outcome.focus();
    fill(
      actions,
      close,
      actionButton(style, errors, () => confirm(decisions), verb),
    );
  }

  /** @param {Decision[]} proposal */
  async function confirm(proposal) {
    lastReport = await carryOut(proposal).finally(() => {
      memoryChanged();
      outcome.focus();
      fill(actions, close, again);
    });
    last.hidden = true;
    const spared = proposal.length - lastReport.length;
    const note = `${count(spared, "fact")} had changed since the review, and nothing was done to ${spared === 1 ? "it" : "them"}.`;
    fill(outcome, spared > 0 && h("p", { class: "note" }, note), ...report(lastReport, DONE));
    if (!dialog.open) toast("Smart Forget has finished. Open it again for its report.");
  }
}
