// One value: the ways to compute it, and what became of each rule there.

// A button that shows what pinning or forbidding a choice costs, and the command that does it.
function demand(item, flag, choice, cost) {
  const same = facts.candidates.findIndex(({ flags }) => flags.join(" ") === `${flag} ${choice}`);
  const outcome = isKnown(cost)
    ? [`The best program ${flag === "--pin" ? "with" : "without"} it costs ${count(cost)} (`, change(cost, firstCost), "). "]
    : "This command finds what that costs. ";
  const panel = html("div", { class: "demand", hidden: true },
    note(outcome, same >= 0 && candidateLink(same + 1, `See candidate ${same + 1}.`)), command(flag, choice));
  const onclick = ({ target }) => {
    item.append(panel);
    panel.hidden = !panel.hidden;
    target.setAttribute("aria-expanded", !panel.hidden);
  };
  return html("button", { type: "button", class: "small", "aria-expanded": false, onclick }, flag === "--pin" ? "Pin" : "Forbid");
}

function alternativeItem(alternative, isAlone) {
  const { choice, expression, chosen, written, cost } = alternative;
  const item = html("li", { class: classes("alternative", chosen && "chosen") }, code(expression));
  const button = chosen ? demand(item, "--forbid", choice, alternative.cost_without) : demand(item, "--pin", choice, cost);
  return fill(item, {}, [
    alternative.rules.length > 0 && html("div", { class: "rules" }, alternative.rules.map(ruleLink)),
    html("div", { class: "row" },
      isKnown(cost) ? [html("b", {}, count(cost)), !chosen && change(cost, firstCost)] : html("span", { class: "faint" }, "not priced"),
      chosen && tag("in candidate 1", "good"),
      written && tag("as written"),
      html("span", { class: "spacer" }),
      !(isAlone && chosen) && button),
  ]);
}

function alternatives({ alternatives, constant }) {
  if (constant) return note("It is computed at compile time, so no choice here changes the time of a call.");
  return [
    note(alternatives.some(({ chosen }) => chosen) ? "" : "Candidate 1 does without this value. ", "Costs are those of the whole program."),
    html("ul", {}, alternatives.map((it) => alternativeItem(it, alternatives.length === 1))),
  ];
}

function rulesAt({ name, line }) {
  const verdicts = byOutcome(facts.verdicts.filter((it) => it.line === line && it.value === opOf(name)));
  const list = (verdicts) => html("ul", {}, verdicts.map((it) => verdictItem(it, ruleLink(it.rule))));
  const isTelling = ({ outcome, rule }) => Boolean(OUTCOMES[outcome][1]) && !rules.get(rule).minor;
  const [telling, rest] = [true, false].map((side) => verdicts.filter((it) => isTelling(it) === side));
  const answer = html("div", { class: "answer", "aria-live": "polite" });
  const ask = ({ target: { value: rule } }) => {
    answer.replaceChildren();
    if (!rule) return;
    const missed = { rule, outcome: "missed", reason: `it looks for ${rules.get(rule).pattern}` };
    const verdict = verdicts.find((it) => it.rule === rule) ?? missed;
    answer.append(list([verdict]), command("--why-not", rule, "--at", name));
  };
  const names = [...rules.keys()].sort().map((rule) => html("option", {}, rule));
  return [
    html("select", { "aria-label": "Why not this rule?", onchange: ask }, html("option", { value: "" }, "Why not…"), names),
    answer,
    list(telling),
    rest.length > 0 && disclosure({}, `${plural(rest.length, "more rule")} that could match`, () => list(rest)),
  ];
}

function inspect(element, name) {
  const value = values.get(name);
  element.replaceChildren();
  if (!value) return fill(element, {}, [note("Select an op to see the other ways to compute its value.")]);
  const origin = opOf(name) === name ? "" : `on the way to ${opOf(name)}, `;
  const twin = facts.candidates[state.candidate].listing?.ops.find((op) => op.value === name || op.fused.includes(name));
  const alias = twin && twin.name !== name && `Candidate ${state.candidate + 1} ${twin.value === name ? "calls it" : "fuses it into"} ${twin.name}.`;
  return fill(element, {}, [
    html("h2", {}, name),
    note(code(value.type), isKnown(value.line) && ` · ${origin}line ${value.line} of the input`),
    alias && note(alias),
    html("h3", {}, "Ways to compute it"),
    alternatives(value),
    isKnown(value.line) && [html("h3", {}, "Rules here"), rulesAt(value)],
  ]);
}
