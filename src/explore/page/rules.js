// How the e-graph grew, the time of each rule, and what became of one rule at each op.

const MAX_VERDICTS = 12;

function growthSection() {
  const { growth, enodes, eclasses, stop_reason } = facts;
  const x = { numbers: growth.map((_, at) => at), format: String, whole: true, title: "iteration" };
  const y = { numbers: growth.map((size) => size.enodes), format: count, whole: true, zero: true, title: "e-nodes (blue) and e-classes" };
  const end = stop_reason === "saturated" ? "No rule had anything to add" : `It stopped at its ${stop_reason.replace("_", " ")}`;
  return section("Growth of the e-graph",
    note(`${end} after ${plural(growth.length - 1, "iteration")}: ${enodes} ways to compute ${eclasses} values.`),
    chart(190, x, y, (across, up) =>
      [["eclasses", "second"], ["enodes"]].map(([key, kind]) => curve(growth.map((size, at) => [across(at), up(size[key])]), kind))));
}

function ruleSection(rule) {
  const verdicts = byOutcome(facts.verdicts.filter((it) => it.rule === rule.name));
  const place = ({ value, line }) => valueLink(value, html("span", {}, code(value), ` line ${line}`));
  const list = (verdicts) => html("ul", {}, verdicts.map((it) => verdictItem(it, place(it))));
  const rest = verdicts.slice(MAX_VERDICTS);
  const statement = [`  ${rule.pattern}`, `→ ${rule.replacement}`, ...rule.guards.map((guard) => `  if ${guard}`)];
  const element = section([rule.name, " ", tag(rule.group), " ", tag(`--fp ${rule.fp}`)],
    note(rule.comment),
    html("pre", { class: "statement" }, statement.join("\n")),
    list(verdicts.slice(0, MAX_VERDICTS)),
    rest.length > 0 && disclosure({ class: "place" }, plural(rest.length, "more op"), () => list(rest)),
    html("br"),
    note(`Its pattern fits ${verdicts.length > 0 ? "no other op" : "no op"}. This command says where it misses.`),
    command("--why-not", rule.name));
  return fill(element, { id: "rule", tabindex: -1 }, []);
}

function rulesView(root) {
  const active = facts.rules.filter(({ matches }) => matches > 0).sort((a, b) => b.seconds - a.seconds);
  const used = facts.candidates[0].rules;
  const shown = rules.get(state.rule ?? used.find((name) => rules.get(name)?.minor === false)) ?? active[0];
  const columns = [
    ["rule", "tight", ({ name }) => [ruleLink(name), " ", used.includes(name) && tag("used", "good")]],
    ["matches", "number wide", ({ matches }) => String(matches)],
    ["applied", "number", ({ applied }) => String(applied)],
    ["time", "number", (rule) => seconds(rule.seconds)],
    ["", "tight wide", (rule) => bar(rule.seconds / active[0].seconds)],
  ];
  const times = section("Time of each rule",
    note(`Matching and applying, summed over threads. The patterns of ${facts.rules.length - active.length} more fit nowhere; the search box finds those too.`),
    table(columns, active, (rule) => (rule === shown ? "selected" : undefined)));
  root.append(sheet(html("div", { class: "columns" }, html("div", {}, growthSection(), times), shown && ruleSection(shown))));
  if (state.rule) byId("rule").scrollIntoView({ block: "start" });
}
