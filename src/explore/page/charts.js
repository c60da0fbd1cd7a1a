// Small charts with two axes, drawn at the width that they get.

const MARGIN = { left: 64, right: 16, top: 12, bottom: 38 };

// A few multiples of 1, 2 or 5 times a power of ten, from `low` to `high`.
function roundNumbers(low, high, whole) {
  const least = Math.max((high - low) / 5, whole ? 1 : 0);
  const step = [1, 2, 5, 10].map((it) => it * 10 ** Math.floor(Math.log10(least))).find((it) => it >= least);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => (first + at) * step);
}

// Maps the range of `numbers` to `from..to`, by logarithms if it spans much.
function axis(numbers, from, to, { format, zero, whole }) {
  let low = numbers.reduce((a, b) => Math.min(a, b), zero ? 0 : Infinity);
  let high = numbers.reduce((a, b) => Math.max(a, b), -Infinity);
  if (low === high) [low, high] = [0.9 * low, 1.1 * high || 1];
  const isLog = low > 0 && high > 20 * low;
  const [warp, unwarp] = isLog ? [Math.log, Math.exp] : [(x) => x, (x) => x];
  const span = warp(high) - warp(low);
  const ticks = isLog ? [0, 1, 2, 3, 4].map((at) => unwarp(warp(low) + (span * at) / 4)) : roundNumbers(low, high, whole);
  const digits = [3, 4, 5].find((it) => groupBy(ticks, (tick) => format(tick, it)).size === ticks.length) ?? 6;
  return {
    isLog,
    at: (number) => from + ((to - from) * (warp(number) - warp(low))) / span,
    ticks: [...groupBy(ticks, (tick) => format(tick, digits))].map(([text, [number]]) => [number, text]),
  };
}

// `x` and `y` have the `numbers` to fit, their `format` and a `title`. `draw` gets the two scales.
function chart(height, x, y, draw) {
  const element = svg("svg", { class: "chart", height, role: "img", "aria-label": `${y.title} against ${x.title}` });
  const redraw = (width) => {
    const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
    const across = axis(x.numbers, MARGIN.left + 10, right - 10, x);
    const up = axis(y.numbers, bottom - 6, MARGIN.top, y);
    const text = (x, y, anchor, words) => svg("text", { x, y, "text-anchor": anchor }, words);
    const title = ({ title }, { isLog }) => title + (isLog ? " (log scale)" : "");
    element.replaceChildren();
    fill(element, {}, [
      up.ticks.map(([number, words]) => [
        svg("line", { class: "grid", x1: MARGIN.left, x2: right, y1: up.at(number), y2: up.at(number) }),
        text(MARGIN.left - 8, up.at(number) + 4, "end", words),
      ]),
      across.ticks.map(([number, words]) => text(across.at(number), bottom + 14, "middle", words)),
      text(right, height - 4, "end", `${title(y, up)} against ${title(x, across)}`),
      draw(across.at, up.at),
    ]);
  };
  new ResizeObserver(([{ contentRect }]) => contentRect.width > 0 && redraw(contentRect.width)).observe(element);
  return element;
}

const curve = (points, kind) => svg("polyline", { class: classes("curve", kind), points: points.join(" ") });
