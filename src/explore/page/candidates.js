// The cheapest distinct programs, in a table.

function ruleList(candidate, at) {
  const major = ({ rules: names }) => names.filter((name) => !rules.get(name)?.minor);
  const [first, own] = [major(facts.candidates[0]), major(candidate)];
  const [more, less] = [own.filter((it) => !first.includes(it)), first.filter((it) => !own.includes(it))];
  const signed = (sign) => (name) => html("span", {}, sign, ruleLink(name));
  const isClose = at > 0 && more.length + less.length + 1 < own.length;
  return html("div", { class: "rules faint" },
    isClose ? [html("span", {}, "the rules of 1"), more.map(signed("+ ")), less.map(signed("− "))] : own.map(ruleLink));
}

function candidatesView(root) {
  const { candidates, input_cost, input_peak_bytes, input_seconds } = facts;
  const most = candidates.at(-1).cost;
  const columns = [
    ["", "number", (_, at) => candidateLink(at + 1)],
    ["cost", "number", ({ cost }) => count(cost)],
    ["", "tight wide", ({ cost }) => most > 1.05 * firstCost && bar(cost / most)],
    ["against 1", "number", ({ cost }, at) => at > 0 && change(cost, firstCost)],
    ["memory", "number wide", ({ peak_bytes }) => isKnown(peak_bytes) && bytes(peak_bytes)],
    ["measured", "number", (it) => isKnown(it.seconds) && seconds(it.seconds)],
    ["how it differs, by which rules", "summary", (it, at) => [candidateLink(at + 1, code(it.summary.replaceAll("; ", "\n"))), ruleList(it, at)]],
  ];
  const input = [
    ` The input costs ${count(input_cost)}`,
    isKnown(input_peak_bytes) && ` and holds ${bytes(input_peak_bytes)} at most`,
    isKnown(input_seconds) && `; a call takes ${seconds(input_seconds)}`,
  ];
  const number = String(state.candidate + 1);
  const notes = [...facts.warnings, ...facts.fallbacks];
  if (facts.stop_reason !== "saturated") notes.push("Saturation reached a limit, so a better program may exist.");
  root.append(sheet(
    section("The cheapest distinct programs",
      note("Programs that differ only in the order of operands, in layout or in how weights are folded count once.", input, "."),
      table(columns, candidates, (_, at) => (at === state.candidate ? "selected" : undefined))),
    section(`Write candidate ${number} as MLIR`, command("--candidate", number, "--mlir", "candidate.mlir")),
    !isKnown(input_seconds) && section("Time them all on this machine", command("--measure")),
    notes.length > 0 && section("Notes", notes.map((text) => html("pre", { class: "statement" }, text)))));
}
