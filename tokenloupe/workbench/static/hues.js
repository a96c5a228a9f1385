// A token's colour follows its id, so that the same token looks the same. colours.css has the hues.

const HUES = 8;
// The hue this far on is nothing like it.
const STEP_ASIDE = 3;

/** A function that gives each token of a row its hue in turn. One that would match its neighbour steps aside. */
export function neighbourHues() {
  let previous = {};
  return (id) => {
    if (id !== previous.id) {
      const own = id % HUES;
      previous = { id, hue: own === previous.hue ? (own + STEP_ASIDE) % HUES : own };
    }
    return previous.hue;
  };
}
