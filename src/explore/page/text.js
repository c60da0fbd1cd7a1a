// A program as MLIR text, in which the lines of an op select its value.

const TOKENS = /(%[\w$.#-]+|\b[a-z_]+\.[a-z_][\w.]*(?=[\s("]|$))/;

function highlight(line) {
  return line.split(TOKENS).map((part, at) => (at % 2 === 0 ? part : html(part.startsWith("%") ? "i" : "b", {}, part)));
}

// Draws `listing` in `pane.canvas`, and returns the function that marks a value in it.
function drawText(pane, listing, _total, isChanged) {
  // Inner ops come first, and keep their lines.
  const owners = new Map();
  for (const op of listing.ops.filter(({ role }) => role !== "argument")) {
    for (let line = op.line; line <= op.last_line; line++) if (!owners.has(line)) owners.set(line, op);
  }
  const rows = listing.lines.map((text, at) => {
    const line = listing.first_line + at;
    const op = owners.get(line);
    const element = html("div", { class: classes("line", op && isChanged(op) && "changed"), "data-line": line });
    if (op?.value) fill(element, { "data-op": op.name, onclick: () => pane.choose(op) }, []);
    const isStop = op?.value && op.line === line;
    if (isStop) fill(element, { role: "button", tabindex: -1 }, []);
    return { op, isStop, element: fill(element, {}, [html("span", {}, highlight(text))]) };
  });
  const element = html("div", { class: "listing" }, rows.map((row) => row.element));
  pane.canvas.replaceChildren(element);
  const stops = rows.filter((row) => row.isStop).map((row) => row.element);
  const park = rove(element, stops, (key, at) => ({ ArrowUp: at - 1, ArrowDown: at + 1 })[key]);
  return (isMarked) => {
    rows.forEach(({ op, element }) => element.classList.toggle("selected", Boolean(op && isMarked(op))));
    const first = stops.find((stop) => stop.classList.contains("selected"));
    if (first) park(first);
    return first;
  };
}
