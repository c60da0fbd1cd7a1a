// Finding the layers of a model: runs of ops that repeat, whatever their shapes.

// A graph of no more ops is drawn whole.
const SMALL_GRAPH = 48;
const MIN_LAYER = 4;
const MAX_LAYER = 400;
const MAX_BOXES = 24;

// The repeat in `keys[from..to]` that covers most, with the shortest period.
function longestRepeat(keys, from, to) {
  let best = null;
  for (let period = MIN_LAYER; period <= Math.min(MAX_LAYER, (to - from) / 2); period++) {
    let start = from;
    for (let at = from; at + period <= to; at++) {
      if (at + period < to && keys[at] === keys[at + period]) continue;
      const times = Math.floor((at - start) / period) + 1;
      if (times > 1 && times * period > (best ? best.times * best.period : 0)) best = { start, period, times };
      start = at + 1;
    }
  }
  return best;
}

// Ranges `{from, to, title}` of `ops` to draw as one box each. Since ops are in order, boxes make no cycle.
function findLayers(ops) {
  if (ops.length <= SMALL_GRAPH) return [];
  const numbers = new Map();
  const keys = ops.map(({ op, body }) => numbers.get(op + body) ?? numbers.set(op + body, numbers.size).get(op + body));
  const layers = [];
  const pending = [[0, ops.length]];
  const split = (from, to, size, title) => {
    for (let at = from; at < to; at += size) layers.push({ from: at, to: Math.min(to, at + size), title: title(at) });
  };
  while (pending.length > 0) {
    const [from, to] = pending.pop();
    const repeat = longestRepeat(keys, from, to);
    // A short repeat saves little, and its boxes would hide more than they tidy.
    if (repeat && repeat.times * repeat.period > SMALL_GRAPH / 2) {
      const { start, period, times } = repeat;
      const [end, each] = [start + times * period, Math.ceil(times / MAX_BOXES)];
      const first = (at) => (at - start) / period + 1;
      const which = (at) => (each === 1 ? `Repeat ${first(at)}` : `Repeats ${first(at)}–${Math.min(times, first(at) + each - 1)}`);
      split(start, end, period * each, (at) => `${which(at)} of ${times}`);
      pending.push([from, start], [end, to]);
    } else {
      // What lies between layers is folded too, but for the arguments and the return.
      const start = from + ops.slice(from, to).findIndex(({ role }) => role !== "argument");
      const end = Math.min(to, ops.length - 1);
      const size = Math.max(SMALL_GRAPH, Math.ceil((end - start) / MAX_BOXES));
      const isLoose = layers.length > 0 ? end - start > 2 * MIN_LAYER : end - start > 2 * SMALL_GRAPH;
      if (isLoose) split(start, end, size, (at) => `From line ${ops[at].line}`);
    }
  }
  return layers;
}
