// The kernels that the back end makes of a candidate, with their shares of the modelled time.

function kernelsView(root) {
  const share = (kernels) => sum(kernels, (kernel) => kernel.share);
  const alike = [...groupBy(facts.kernels, ({ ops, type }) => `${ops} ${type}`).values()].sort((a, b) => share(b) - share(a));
  const columns = [
    ["share", "number", (kernels) => percent(share(kernels))],
    ["", "tight wide", (kernels) => bar(share(kernels) / share(alike[0]))],
    ["count", "number", (kernels) => kernels.length > 1 && `×${kernels.length}`],
    ["fused ops", "", ([{ ops }]) => code(ops.join(" · "))],
    ["result", "tight wide", ([{ type }]) => html("code", { class: "faint" }, type)],
    ["lines", "", (kernels) => html("div", { class: "row" }, [...groupBy(kernels, ({ value, line }) => line ?? value)].map(([at, [{ value }]]) => valueLink(value, String(at))))],
  ];
  const number = state.candidate + 1;
  root.append(sheet(
    section(`The kernels of candidate ${facts.in_view}`,
      note(`${plural(facts.kernels.length, "kernel")}, with equal ones taken together. Shares are modelled, not measured, and a loop's body counts once.`),
      alike.length > 0 && table(columns, alike)),
    number !== facts.in_view && section(`Those of candidate ${number}`, command("--profile", "--candidate", String(number)))));
}
