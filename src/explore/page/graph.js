// A program as a graph of its ops, laid out by dagre, with the layers of a model folded.

const CHARACTER_WIDTH = 7.25;
const MAX_CHARACTERS = 34;
const NODE_HEIGHT = 42;
// A graph shrinks this far to fit its pane, and scrolls beyond that.
const MIN_SCALE = 0.78;

const clip = (text) => (text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS - 1)}…` : text);

// The ops that are worth drawing, and the layers among them. Kept, so that layers stay open.
function outline(listing) {
  if (!listing.outline) {
    const drawn = listing.ops.filter(({ role }) => role !== "filler");
    const ops = drawn.length > SMALL_GRAPH ? drawn.filter(({ role }) => role !== "weight") : drawn;
    listing.outline = { ops, layers: findLayers(ops) };
  }
  return listing.outline;
}

function opBox(op, isChanged) {
  const name = op.op.replace(/^(linalg|tensor|arith|func)\./, "");
  const what = op.op === "linalg.generic" && op.body ? `{${op.body}}` : name;
  const isLeaf = op.role === "argument" || op.op === "arith.constant";
  const detail = op.type.replace(/^tensor<(.*)>$/, "$1");
  // A name such as `%transposed_5` says what the op is.
  const isNamedAlike = op.name.length > 6 && name.startsWith(op.name.slice(1, 7));
  const head = isLeaf || isNamedAlike ? op.name : op.name ? `${op.name} = ${what}` : what;
  const title = `${op.name ? `${op.name} = ` : ""}${op.op} ${op.body} ${op.type}, line ${op.line}`;
  return { ops: [op], head, detail, title, cost: op.cost, kind: classes(op.role, isChanged(op) && "changed") };
}

function layerBox(layer, ops, isChanged) {
  const changes = ops.filter(isChanged).length;
  const detail = `${plural(ops.length, "op")}${changes > 0 ? `, ${changes} changed` : ""}`;
  const title = `${layer.title}: ${detail}, lines ${ops[0].line}–${ops.at(-1).last_line}. Open it.`;
  return { ops, layer, head: `▸ ${layer.title}`, detail, title, cost: sum(ops, (op) => op.cost), kind: "layer" };
}

function boxesOf(listing, isChanged) {
  const { ops, layers } = outline(listing);
  const folded = new Map(layers.filter((layer) => !layer.isOpen).map((layer) => [layer.from, layer]));
  const boxes = [];
  for (let at = 0; at < ops.length; at += boxes.at(-1).ops.length) {
    const layer = folded.get(at);
    boxes.push(layer ? layerBox(layer, ops.slice(layer.from, layer.to), isChanged) : opBox(ops[at], isChanged));
  }
  return boxes;
}

// Gives each box its place and the indices of its `operands`, and returns the layout.
function layOut(listing, boxes, total) {
  const graph = new dagre.graphlib.Graph().setGraph({ nodesep: 14, ranksep: 32, edgesep: 10, marginx: 16, marginy: 8 });
  const boxOf = new Map(boxes.flatMap((box, at) => box.ops.map((op) => [op, at])));
  boxes.forEach((box, at) => {
    box.share = total > 0 && box.cost >= 0.005 * total ? `${Math.round((100 * box.cost) / total)}%` : "";
    const characters = Math.max(clip(box.head).length, 0.92 * (clip(box.detail).length + (box.share ? 6 : 0)));
    Object.assign(box, { width: characters * CHARACTER_WIDTH + 20, height: box.detail ? NODE_HEIGHT : 28 });
    graph.setNode(at, box);
    const sources = box.ops.flatMap((op) => op.operands).map((operand) => boxOf.get(listing.ops[operand]));
    box.operands = [...new Set(sources)].filter((source) => isKnown(source) && source !== at);
    box.operands.forEach((source) => graph.setEdge(source, at, {}));
  });
  dagre.layout(graph);
  return graph;
}

// Leaves the bottom of `from` and enters the top of `to` upright, between boxes as dagre's `points` go.
function wirePath(from, to, points) {
  const bends = points.slice(2, -2);
  const port = (box, { x }, side) => ({
    x: box.x + Math.max(-0.3 * box.width, Math.min(0.3 * box.width, 0.3 * (x - box.x))),
    y: box.y + (side * box.height) / 2,
  });
  const [start, end] = [port(from, bends[0] ?? to, 1), port(to, bends.at(-1) ?? from, -1)];
  // Every other bend is level with a row of boxes, which the wire passes straight.
  const passes = bends.filter((_, at) => at % 2 === 0).flatMap(({ x, y }) => [-1, 1].map((side) => ({ x, y: y + (side * NODE_HEIGHT) / 2 })));
  const stops = [start, ...passes, { x: end.x, y: end.y - 6 }];
  const curves = stops.slice(1).map(({ x, y }, at) => {
    const middle = (stops[at].y + y) / 2;
    return `C${stops[at].x},${middle} ${x},${middle} ${x},${y}`;
  });
  return `M${start.x},${start.y}${curves.join("")}V${end.y}`;
}

function drawBox(box, total, onclick) {
  const { x, y, width, height } = box;
  const transform = `translate(${x - width / 2},${y - height / 2})`;
  const attributes = { class: `node ${box.kind}`, transform, role: "button", tabindex: -1, onclick };
  return svg("g", attributes,
    svg("title", {}, box.title),
    svg("rect", { class: "box", width, height, rx: box.kind === "argument" ? 14 : 6 }),
    svg("text", { x: 10, y: 18 }, clip(box.head)),
    svg("text", { class: "detail", x: 10, y: 33 }, clip(box.detail)),
    box.share && svg("text", { class: "share", x: width - 10, y: 33, "text-anchor": "end" }, box.share),
    box.share && svg("rect", { class: "meter", x: 6, y: height - 4, width: ((width - 12) * box.cost) / total, height: 2.5 }));
}

// Draws `listing` in `pane.canvas`, and returns the function that marks a value in it.
function drawGraph(pane, listing, total, isChanged) {
  const boxes = boxesOf(listing, isChanged);
  const graph = layOut(listing, boxes, total);
  const choose = ({ layer, ops: [op] }) => (layer ? pane.open(layer, op) : pane.choose(op));
  const nodes = boxes.map((box) => drawBox(box, total, () => choose(box)));
  const marker = `arrow-${pane.side}`;
  const wires = graph.edges().map((edge) => ({
    ends: [edge.v, edge.w].map((at) => nodes[at]),
    path: svg("path", { class: "wire", d: wirePath(boxes[edge.v], boxes[edge.w], graph.edge(edge).points), "marker-end": `url(#${marker})` }),
  }));
  const { width, height } = graph.graph();
  const head = { id: marker, markerUnits: "userSpaceOnUse", markerWidth: 6, markerHeight: 7, refX: 5.5, refY: 3.5, orient: "auto" };
  const style = `width: clamp(${MIN_SCALE * width}px, 100%, ${width}px)`;
  const picture = svg("svg", { viewBox: `0 0 ${width} ${height + 16}`, style, role: "group", "aria-label": "Graph" },
    svg("marker", head, svg("path", { class: "arrow", d: "M0,0L6,3.5L0,7z" })), wires.map(({ path }) => path), nodes);
  pane.canvas.replaceChildren(picture);
  pane.canvas.scrollLeft = (pane.canvas.scrollWidth - pane.canvas.clientWidth) / 2;
  const park = rove(picture, nodes, (key, at) => ({
    ArrowUp: boxes[at].operands.at(-1),
    ArrowDown: boxes.findIndex((box) => box.operands.includes(at)),
    ArrowLeft: at - 1,
    ArrowRight: at + 1,
  })[key]);
  return (isMarked) => {
    const marked = nodes.filter((_, at) => !boxes[at].layer && isMarked(boxes[at].ops[0]));
    nodes.forEach((node) => node.classList.toggle("selected", marked.includes(node)));
    wires.forEach(({ ends, path }) => path.classList.toggle("selected", ends.some((end) => marked.includes(end))));
    marked.slice(0, 1).forEach(park);
    return marked[0];
  };
}
