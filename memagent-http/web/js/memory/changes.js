/** Telling the parts of the page that memory has changed. */

/** @import { Memory, Recalled, Split } from "../wire.js" */

/** @typedef {(written: {id: string}[]) => unknown} ChangeListener */

/** @type {ChangeListener[]} */
const listeners = [];
/** @type {(() => (Memory | Recalled)[])[]} */
const holders = [];

/** @param {ChangeListener} listener */
export function onMemoryChange(listener) {
  listeners.push(listener);
}

/** @param {{id: string}[]} written The facts that were just stored, to bring into view. */
export function memoryChanged(written = []) {
  for (const listener of listeners) listener(written);
}

/** @param {() => (Memory | Recalled)[]} held Gives copies of memories, to follow any split. */
export function followSplits(held) {
  holders.push(held);
}

/**
 * A split gives a fact's earlier versions a new id, and numbers the later ones from 1 again. This
 * points each copy on the page at the fact that now has its words.
 * @param {Split} split
 */
export function factSplit({ id, earlier }) {
  for (const copy of holders.flatMap((held) => held()).filter((it) => it.id === id)) {
    if (copy.version <= earlier.version) {
      copy.id = earlier.id;
    } else {
      copy.version -= earlier.version;
      if ("earlier" in copy) copy.earlier = [];
    }
  }
}
