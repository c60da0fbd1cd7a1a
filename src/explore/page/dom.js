// Building elements. A string always becomes a text node, so nothing from the input is ever markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== null) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const byId = (id) => document.getElementById(id);
const classes = (...names) => names.filter(Boolean).join(" ");
// A long expression breaks after a bracket, rather than inside a name.
const code = (text) => html("code", {}, text.split(/(?<=\()/).map((part, at) => [at > 0 && html("wbr"), part]));
const note = (...children) => html("p", { class: "note" }, children);
const tag = (text, tone) => html("span", { class: classes("tag", tone) }, text);
const link = (content, onclick) => html("button", { type: "button", class: "link", onclick }, content);
const sheet = (...children) => html("div", { class: "sheet" }, children);
const section = (title, ...children) => html("section", {}, html("h2", {}, title), children);

function bar(share) {
  const filled = html("span", { style: `width: ${100 * Math.min(1, share || 0)}%` });
  return html("span", { class: "bar", "aria-hidden": true }, filled);
}

// A column is `[heading, class, cell]`, where `cell` takes a row and its index. One that has
// nothing in any row is left out.
function table(columns, rows, rowClass = () => undefined) {
  const filled = columns
    .map(([heading, kind, cell]) => ({ heading, kind, cells: rows.map(cell) }))
    .filter(({ cells }) => cells.some(Boolean));
  const head = filled.map(({ heading, kind }) => html("th", { class: kind, scope: "col" }, heading));
  const body = rows.map((row, at) =>
    html("tr", { class: rowClass(row, at) }, filled.map(({ kind, cells }) => html("td", { class: kind }, cells[at]))));
  const element = html("table", {}, html("thead", {}, html("tr", {}, head)), html("tbody", {}, body));
  return html("div", { class: "scroller" }, element);
}

// Its content is built when it first opens, which keeps a model's hundreds of them quick.
function disclosure(attributes, summary, content) {
  const element = html("details", attributes, html("summary", {}, summary));
  element.addEventListener("toggle", () => fill(element, {}, [content()]), { once: true });
  return element;
}

// Makes `items` one stop of the Tab key. `next` says where a key leads from an index, if anywhere.
function rove(container, items, next) {
  let current = items[0];
  current?.setAttribute("tabindex", 0);
  const park = (item) => {
    current.setAttribute("tabindex", -1);
    current = item;
    current.setAttribute("tabindex", 0);
  };
  container.addEventListener("focusin", ({ target }) => items.includes(target) && park(target));
  container.addEventListener("keydown", (event) => {
    const at = items.indexOf(event.target);
    const to = { Home: 0, End: items.length - 1 }[event.key] ?? (at < 0 ? -1 : next(event.key, at));
    if (event.key === "Enter" || event.key === " ") event.target.dispatchEvent(new MouseEvent("click"));
    else if (items[to]) items[to].focus();
    else return;
    event.preventDefault();
  });
  return park;
}

// Scrolls `container` alone, and only if `element` is out of its sight.
function reveal(container, element) {
  const [outer, inner] = [container, element].map((it) => it.getBoundingClientRect());
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    container.scrollTop += inner.top - outer.top - (outer.height - inner.height) / 2;
  }
  if (inner.left < outer.left || inner.right > outer.right) {
    container.scrollLeft += inner.left - outer.left - (outer.width - inner.width) / 2;
  }
}

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) (groups.get(key(item)) ?? groups.set(key(item), []).get(key(item))).push(item);
  return groups;
}

const sum = (items, amount) => items.reduce((total, item) => total + amount(item), 0);
