// Rates, from how the stages' totals grow between overviews.

const KEPT_MILLIS = 60_000;
// Runs write their totals once a second, so a shorter window would jump.
const WINDOW_MILLIS = 4000;

const histories = new Map();

export function note({ atMillis, programs }) {
  for (const stage of programs.flatMap(program => program.flows).flatMap(flow => flow.stages)) {
    const total = stage.totals.tuples ?? 0;
    const points = (histories.get(stage.id) ?? []).filter(old => old.at > atMillis - KEPT_MILLIS && old.at < atMillis && old.total <= total);
    const base = points.findLast(old => old.at <= atMillis - WINDOW_MILLIS) ?? points[0];
    const rate = base ? (1000 * (total - base.total)) / (atMillis - base.at) : 0;
    histories.set(stage.id, [...points, { at: atMillis, total, rate }]);
  }
}

/** Tuples a second over the last minute, oldest first. */
export const ratesOf = stage => histories.get(stage.id).map(point => point.rate);

export const isMoving = stage => ratesOf(stage).at(-1) > 0;
