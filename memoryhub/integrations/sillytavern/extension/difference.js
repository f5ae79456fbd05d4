/** Compares a chat with its game. Messages have no ids, so they are known by their words and time. */

/** @import {Memory, Stored} from "./types.js" */

/**
 * @param {Memory[]} wanted In the chat's order.
 * @param {Stored[]} stored In the journal's order.
 * @returns {{retract: Stored[], correct: Stored[], add: Memory[]}}
 */
export function difference(wanted, stored) {
  const places = matchingPlaces(wanted, stored);
  const taken = new Set(places);
  const lastMatched = places.findLastIndex((place) => place !== undefined);
  // A message that was edited in the middle of the chat keeps its place in the journal.
  for (let index = 0; index < lastMatched; index++) {
    const before = index === 0 ? -1 : places[index - 1];
    if (places[index] === undefined && before !== undefined && stored[before + 1] && !taken.has(before + 1)) {
      places[index] = before + 1;
      taken.add(before + 1);
    }
  }
  return {
    retract: stored.filter((_, place) => !taken.has(place)),
    correct: wanted.flatMap((memory, index) => {
      const old = stored[places[index] ?? -1];
      return old && contentOf(old) !== contentOf(memory) ? [{ ...memory, id: old.id }] : [];
    }),
    add: wanted.filter((_, index) => places[index] === undefined),
  };
}

/**
 * For each wanted memory, the index of a stored one.
 * @param {Memory[]} wanted
 * @param {Stored[]} stored
 */
function matchingPlaces(wanted, stored) {
  /** @type {Map<string, number[]>} */
  const free = new Map();
  for (const [place, memory] of stored.entries()) {
    const identity = identityOf(memory);
    free.set(identity, [...(free.get(identity) ?? []), place]);
  }
  return wanted.map((memory) => free.get(identityOf(memory))?.shift());
}

/** @param {Memory} memory */
function identityOf({ occurred_at, text }) {
  return `${Date.parse(occurred_at ?? "")} ${text}`;
}

/** @param {Memory} memory */
function contentOf(memory) {
  return JSON.stringify([identityOf(memory), memory.speaker, memory.author, memory.witnesses]);
}
