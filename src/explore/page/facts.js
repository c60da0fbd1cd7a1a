// The facts that linsat found, what the user is looking at, and the words for both.

const facts = JSON.parse(byId("facts").textContent);
const values = new Map(facts.values.map((value) => [value.name, value]));
const rules = new Map(facts.rules.map((rule) => [rule.name, rule]));
const firstCost = facts.candidates[0].cost;

const state = { view: "programs", candidate: facts.in_view - 1, asText: false, value: null, rule: null };

// Changes the state, and draws the page for it.
function go(changes) {
  Object.assign(state, changes);
  document.dispatchEvent(new Event("statechange"));
}

function scaled(number, base, units, digits = 3) {
  let at = 0;
  while (Math.abs(number) >= 999.5 && at + 1 < units.length) [number, at] = [number / base, at + 1];
  return (at === 0 && Number.isInteger(number) ? number : number.toPrecision(digits)) + units[at];
}

const count = (number, digits) => scaled(number, 1000, ["", "k", "M", "G", "T", "P"], digits);
const bytes = (number, digits) => scaled(number, 1024, [" B", " KiB", " MiB", " GiB", " TiB"], digits);
const seconds = (number) => scaled(number * 1e9, 1000, [" ns", " µs", " ms", " s"]);
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const plural = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const isKnown = (it) => it !== null && it !== undefined;

// How `cost` compares with `base`: as a factor, a share or an amount, whichever shows it.
function change(cost, base) {
  const amount = Math.abs(cost - base);
  const share = amount / base;
  if (amount <= 1e-6 * base) return html("span", { class: "faint" }, amount <= 1e-12 * base ? "=" : "≈");
  const [sign, tone] = cost < base ? ["−", "good"] : ["+", "bad"];
  if (!Number.isFinite(share)) return html("span", { class: "faint" }, sign + count(amount));
  if (share < 0.001) return html("span", { class: "faint" }, `${sign}${(100 * share).toPrecision(1)}%`);
  return html("span", { class: tone }, cost >= 2 * base ? `×${count(cost / base)}` : sign + percent(share));
}

// The call that made this page with `flags` added, ready for a shell.
function command(...flags) {
  const quote = (word) => (/^[\w%+=:,./@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  const text = html("code", {}, [...facts.command, ...flags].map((word, at) => [at > 0 && " ", html("span", {}, quote(word))]));
  const copy = ({ target }) => {
    getSelection().selectAllChildren(text);
    navigator.clipboard?.writeText(text.textContent).then(() => (target.textContent = "Copied"), () => {});
  };
  return html("div", { class: "command" }, text, html("button", { type: "button", class: "small", onclick: copy }, "Copy"));
}

const candidateLink = (number, text = String(number)) =>
  link(text, () => go({ view: "programs", candidate: number - 1 }));

const ruleLink = (name) => (rules.has(name) ? link(name, () => go({ view: "rules", rule: name })) : html("span", {}, name));

// The name of the op of the input that a value came from: `%3` for `%3+2`.
const opOf = (name) => name.replace(/\+\d+$/, "").replace(/@.*/, "");

function valueLink(name, text = code(name)) {
  const known = [name, opOf(name)].find((it) => values.has(it));
  return known ? link(text, () => go({ view: "programs", value: known })) : text;
}

const OUTCOMES = {
  used: ["used", "good"],
  lost: ["lost on cost", "bad"],
  fp: ["excluded by --fp", "bad"],
  limit: ["not reached", "bad"],
  guard: ["a guard refused"],
  ill_typed: ["ill-typed"],
  no_effect: ["no effect"],
  missed: ["the pattern missed"],
};

function byOutcome(verdicts) {
  const rank = ({ outcome }) => Object.keys(OUTCOMES).indexOf(outcome);
  return [...verdicts].sort((a, b) => rank(a) - rank(b));
}

// What became of a rule at an op, under a `heading` that names one of the two.
function verdictItem(verdict, heading) {
  const { outcome, reason, cost } = verdict;
  const loss = isKnown(cost) && change(cost, firstCost);
  const head = html("div", { class: "row" }, heading, html("span", { class: "spacer" }), loss, tag(...OUTCOMES[outcome]));
  return html("li", { class: "verdict" }, head, outcome !== "used" && note(reason));
}
