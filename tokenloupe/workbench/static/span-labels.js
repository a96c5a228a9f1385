// What is written on and under a span of a track.

export const FATE_MASK = 7;
export const REWRITTEN = 8;

/** How many of a span's tokens began in an earlier one: a byte-level token, or one around a removed character. */
export function carriedInto({ first, counts }, span) {
  if (!counts[span]) return 0;
  let earlier = span - 1;
  while (earlier >= 0 && !counts[earlier]) earlier -= 1;
  return earlier < 0 ? 0 : Math.min(counts[span], Math.max(0, first[earlier] + counts[earlier] - first[span]));
}

/** Whether a span's last token goes on in a later one. */
export function carriesOn(track, span) {
  if (!track.counts[span]) return false;
  let later = span + 1;
  while (later < track.counts.length && !track.counts[later]) later += 1;
  return carriedInto(track, later) > 0;
}

/** What is written under a span: the ids of the tokens that begin in it. */
export function labelOf(track, span) {
  if (!track.ids) return "";
  const carried = carriedInto(track, span);
  const count = track.counts[span] - carried;
  if (!count) return "";
  const first = track.first[span] + carried;
  return count === 2 ? `${track.ids[first]} ${track.ids[first + 1]}` : `${track.ids[first]}${count > 2 ? "…" : ""}`;
}

/** The token to write after a span whose text was rewritten, as in X→S. */
export function rewriteOf(scene, track, span) {
  if (!(track.flags[span] & REWRITTEN) || track.counts[span] !== 1) return "";
  const spelling = track.rewrites?.[track.ids[track.first[span]]];
  // A space written as ▁ is in every word of such tokenizers, and says nothing new.
  return spelling && scene.codes[track.bounds[span]] !== 32 ? `→${spelling}` : "";
}
