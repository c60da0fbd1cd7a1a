// The input and one candidate side by side.

// The op of `listing` that computes the first value of the input, from the selected one on, that it has.
function successor(listing) {
  const work = listing.ops.filter(({ role, value }) => role === "work" && isKnown(value));
  const ops = new Map(work.flatMap((op) => [op.value, ...op.fused].map((name) => [name, op])));
  const from = values.get(state.value)?.line;
  return ops.get(facts.input.ops.find(({ line, value }) => line >= from && ops.has(value))?.value);
}

function makePane(side, heading, { listing, cost, changed }, select) {
  const canvas = html("div", { class: "canvas" });
  const layers = state.asText ? [] : outline(listing).layers;
  const fold = html("button", { type: "button", class: "small" }, "Fold layers");
  const changedOps = new Set(changed.map((at) => listing.ops[at]));
  const isChanged = (op) => changedOps.has(op) && op.role === "work";
  const isMarked = (op) => isKnown(op.value) && [op.value, ...op.fused].includes(state.value);
  let mark;
  const draw = () => {
    mark = (state.asText ? drawText : drawGraph)(pane, listing, cost, isChanged);
    fold.hidden = !layers.some((layer) => layer.isOpen);
  };
  const pane = {
    side,
    canvas,
    element: html("section", { class: `pane ${side}` }, html("div", { class: "row" }, heading, html("span", { class: "spacer" }), fold), canvas),
    choose: (op) => select(op.value ?? listing.ops[op.operands[0]]?.value),
    open(layer, first) {
      layer.isOpen = true;
      draw();
      const node = mark((op) => op === first);
      mark(isMarked);
      node.focus();
    },
    // Marks the selected value. If `opens`, it is brought into sight, or else the next that is here.
    show(opens) {
      const target = listing.ops.find(isMarked) ?? successor(listing);
      const at = opens && layers.length > 0 ? outline(listing).ops.indexOf(target) : -1;
      const hiding = layers.find(({ from, to, isOpen }) => !isOpen && from <= at && at < to);
      if (hiding) hiding.isOpen = true;
      if (!mark || hiding) draw();
      const element = mark((op) => op === target);
      mark(isMarked);
      if (element && opens) reveal(canvas, element);
    },
  };
  fold.addEventListener("click", () => {
    layers.forEach((layer) => (layer.isOpen = false));
    draw();
    pane.show(false);
    canvas.querySelector(".layer").focus();
  });
  return pane;
}

// Where to start looking: the value at which the choice of the first candidate gains most.
function mostTelling() {
  const gain = ({ alternatives }) => {
    const [chosen, written] = ["chosen", "written"].map((key) => alternatives.find((it) => it[key]));
    return chosen && written ? written.cost - chosen.cost + 1e-9 * alternatives.length : -1;
  };
  const named = facts.values.filter(({ name }) => name === opOf(name));
  return named.reduce((best, value) => (gain(value) > gain(best) ? value : best), named[0])?.name;
}

function toolbar() {
  const mode = (label, asText) =>
    html("button", { type: "button", class: "small", id: `as-${label}`, "aria-pressed": state.asText === asText, onclick: () => go({ asText }) }, label);
  const key = (kind, words) => html("span", {}, html("span", { class: `swatch ${kind}` }), words);
  const legend = note(key("bad", "rewritten"), key("good", "new"), !state.asText && [key("weight", "compile time"), html("span", {}, "% of the cost")]);
  return html("div", { class: "toolbar row" }, mode("Graph", false), mode("MLIR", true), html("span", { class: "spacer" }), legend);
}

function programsView(root) {
  const { listing, cost } = facts.candidates[state.candidate];
  const number = state.candidate + 1;
  const inspector = html("aside", { class: "inspector", "aria-label": "The selected value" });
  const select = (value, opens = true) => {
    state.value = value;
    panes.forEach((pane) => pane.show(opens));
    inspect(inspector, value).scrollTop = 0;
  };
  const heading = (title, cost, ...more) => [html("h2", {}, title), html("span", { class: "faint" }, `cost ${count(cost)}`), more];
  const before = { listing: facts.input, cost: facts.input_cost, changed: listing?.removed ?? [] };
  const title = heading(`Candidate ${number}`, cost, change(cost, facts.input_cost));
  const panes = [makePane("before", heading("Input", facts.input_cost), before, select)];
  if (listing) panes.push(makePane("after", title, { listing, cost, changed: listing.added }, select));
  const missing = !listing && html("section", { class: "pane" }, html("div", { class: "row" }, title),
    html("div", { class: "empty" }, note("To stay small, this page leaves this candidate out. This command makes one that has it."),
      command("--candidate", String(number), "-o", "page.html")));
  root.append(html("div", { class: "programs" }, toolbar(), panes.map((pane) => pane.element), missing, inspector));
  // A model opens folded, until the user asks for a value.
  if (state.value) return select(state.value);
  select(mostTelling(), outline(facts.input).layers.length === 0);
  state.value = null;
}
