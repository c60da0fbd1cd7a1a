// The steps from the input to a candidate, with the cost after each.

// A longer derivation is grouped by the lines of the input.
const MAX_FLAT_STEPS = 40;

const isUphill = ({ before, cost }) => cost > 1.001 * before;

// The steps that do more than reorder operands, numbered, each with the cost before it.
function majorSteps(steps) {
  let last = facts.input_cost;
  const withBefore = steps.map((step) => {
    const before = last;
    last = step.cost ?? last;
    return { ...step, before };
  });
  return withBefore.filter(({ minor }) => !minor).map((step, at) => ({ ...step, number: at + 1 }));
}

function costChart(steps) {
  const priced = [{ number: 0, cost: facts.input_cost }, ...steps.filter(({ cost }) => isKnown(cost))];
  const x = { numbers: priced.map(({ number }) => number), format: String, whole: true, title: "step" };
  const y = { numbers: priced.map(({ cost }) => cost), format: count, title: "cost" };
  return chart(190, x, y, (across, up) => {
    const points = priced.map(({ number, cost }) => [across(number), up(cost)]);
    return [
      curve(points),
      priced.map((step, at) => isUphill(step) && curve(points.slice(at - 1, at + 1), "uphill")),
      steps.length <= MAX_FLAT_STEPS && points.map(([cx, cy]) => svg("circle", { class: "marked", cx, cy, r: 3 })),
    ];
  });
}

function stepTable(steps) {
  const rewrite = (step) => [
    html("div", { class: "row" },
      !step.rule && "several rules:", step.rules.map(ruleLink), step.backward && tag("backwards"), isUphill(step) && tag("uphill", "bad")),
    html("div", { class: "rewrite" }, html("span"), html("code", { class: "faint" }, step.from), code("→"), code(step.to)),
  ];
  const columns = [
    ["", "number faint wide", ({ number }) => String(number)],
    ["line", "number", ({ line, value }) => isKnown(line) && valueLink(value, String(line))],
    ["rewrite", "", rewrite],
    ["cost", "number", ({ cost }) => isKnown(cost) && count(cost)],
    ["change", "number", ({ cost, before }) => isKnown(cost) && change(cost, before)],
  ];
  return table(columns, steps, (step) => (isUphill(step) ? "uphill" : undefined));
}

// The steps at each line together, and the lines at which the same rules apply, as in a model's layers.
function groupedSteps(steps) {
  const rulesOf = (steps) => [...new Set(steps.flatMap((step) => step.rules))].join(", ");
  const gain = (steps) => sum(steps, ({ cost, before }) => (cost ?? before) - before);
  const alike = [...groupBy(groupBy(steps, ({ line }) => line).values(), rulesOf)];
  alike.sort(([, a], [, b]) => Math.abs(gain(b.flat())) - Math.abs(gain(a.flat())));
  return alike.map(([names, places]) => {
    const own = places.flat().sort((a, b) => a.number - b.number);
    const where = places.length === 1 ? `line ${own[0].line}` : `${places.length} places`;
    const total = html("b", {}, change(facts.input_cost + gain(own), facts.input_cost));
    const summary = [total, names, html("span", { class: "faint" }, ` · ${where} `), own.some(isUphill) && tag("uphill", "bad")];
    return disclosure({ class: "place" }, summary, () => stepTable(own));
  });
}

function derivationView(root) {
  const all = facts.candidates[state.candidate].steps;
  const number = String(state.candidate + 1);
  const show = (...content) => root.append(sheet(section(`From the input to candidate ${number}`, content)));
  if (!all) return show(note("To stay small, this page leaves these steps out. This command prints them."), command("--explain", "--candidate", number));
  const steps = majorSteps(all);
  if (steps.length === 0) return show(note("It is the input: no rule changes anything on the way."));
  const [uphill, hidden] = [steps.filter(isUphill).length, all.length - steps.length];
  return show(
    note(`${plural(steps.length, "step")}, from the results back to the arguments. `,
      uphill > 0 && `${uphill} of them ${uphill === 1 ? "makes" : "make"} the program dearer, which a greedy pass would not risk. `,
      hidden > 0 && `Not shown: ${plural(hidden, "reordering")} of operands.`),
    costChart(steps),
    steps.length > MAX_FLAT_STEPS ? groupedSteps(steps) : stepTable(steps));
}
