// The best program under other options, and time against memory.

function whatIfTable(kinds, flag) {
  const rows = facts.what_if.filter(({ kind }) => kinds.includes(kind));
  const name = ({ kind, name }) => (kind === "rule" ? ruleLink(name) : kind === "group" ? [name, " ", tag("group")] : code(`${flag} ${name}`));
  const columns = [
    [flag, "", name],
    ["its own cost", "number wide", ({ own_cost }) => isKnown(own_cost) && count(own_cost)],
    ["cost", "number", ({ cost }) => (isKnown(cost) ? count(cost) : html("span", { class: "faint" }, "not tried"))],
    ["change", "number", ({ cost }) => isKnown(cost) && change(cost, facts.cost_after)],
    ["candidate", "number", ({ candidate }) => candidate && candidateLink(candidate)],
  ];
  return [rows.length > 0 && table(columns, rows), rows.some(({ cost }) => !isKnown(cost)) && command("--what-if")];
}

function paretoSection() {
  const { pareto } = facts;
  const front = pareto.filter(({ on_front }) => on_front);
  const x = { numbers: pareto.map(({ cycles }) => cycles), format: count, title: "modelled cycles" };
  const y = { numbers: pareto.map(({ peak_bytes }) => peak_bytes), format: bytes, title: "peak memory" };
  const plot = chart(250, x, y, (across, up) => {
    const at = ({ cycles, peak_bytes }) => [across(cycles), up(peak_bytes)];
    const stairs = front.map(at).flatMap((point, index, all) => (index > 0 ? [[point[0], all[index - 1][1]], point] : [point]));
    const dot = (point) => {
      const [cx, cy] = at(point);
      const title = svg("title", {}, `${count(point.cycles)} cycles, ${bytes(point.peak_bytes)}: ${point.summary}`);
      return svg("circle", { class: point.on_front ? "marked" : null, cx, cy, r: point.on_front ? 5 : 3.5 }, title);
    };
    return [pareto.filter(({ on_front }) => !on_front).map(dot), curve(stairs), front.map(dot)];
  });
  const program = ({ summary, candidate, flags }) =>
    candidate ? [candidateLink(candidate, `Candidate ${candidate}`), ": ", code(summary)] : [code(summary), flags.length > 0 && command(...flags)];
  const columns = [
    ["cycles", "number", ({ cycles }) => count(cycles)],
    ["memory", "number", ({ peak_bytes }) => bytes(peak_bytes)],
    ["on the front", "", program],
  ];
  const verdict = front.length === 1 ? "Here the quickest is also the leanest." : "Each program on the front is the leanest for its time.";
  return section("Time against peak memory",
    note(`${plural(pareto.length, "program")}, as modelled, without arguments and weights. ${verdict}`), plot, table(columns, front));
}

function whatIfView(root) {
  root.append(sheet(html("div", { class: "columns" },
    html("div", {},
      section("Under another floating-point mode", whatIfTable(["fp"], "--fp")),
      section("Without a rule or a group",
        note("No other rule is on the way to the best program."),
        whatIfTable(["group", "rule"], "--disable"))),
    html("div", {},
      section("Under another cost model",
        note(`What each model picks, and what that costs under ${facts.cost_model}.`), whatIfTable(["model"], "--cost")),
      facts.pareto.length > 0 && paretoSection()))));
}
