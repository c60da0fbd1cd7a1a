// The search box: ops by name, kind, type or line, and rules by name.

const MAX_RESULTS = 40;

function searchable() {
  const ops = (listing, where) => (listing?.ops ?? []).filter(({ value }) => value).map((op) => ({
    exact: [op.name, op.name.slice(1), where === "input" && String(op.line)],
    text: `${op.name} = ${op.op}${op.body && ` {${op.body}}`} : ${op.type}`,
    where: `${where}, line ${op.line}`,
    target: { view: "programs", value: op.value },
  }));
  const named = facts.rules.map(({ name }) => ({ exact: [name], text: name, where: "rule", target: { view: "rules", rule: name } }));
  return [...ops(facts.input, "input"), ...named, ...ops(facts.candidates[state.candidate].listing, "candidate")];
}

function find(query) {
  const words = query.toLowerCase().split(/\s+/);
  const all = searchable();
  const holding = all.filter(({ text }) => words.every((word) => text.toLowerCase().includes(word)));
  return [...new Set([...all.filter(({ exact }) => exact.includes(query)), ...holding])].slice(0, MAX_RESULTS);
}

function startSearch() {
  const [input, list] = [byId("search"), byId("results")];
  let [found, active] = [[], 0];
  const setOpen = (isOpen) => {
    list.hidden = !isOpen;
    input.setAttribute("aria-expanded", isOpen);
  };
  const take = ({ target }) => {
    input.blur();
    go(target);
    (document.querySelector(".pane .selected[tabindex]") ?? byId("rule"))?.focus({ preventScroll: true });
  };
  const draw = () => {
    // On mousedown, since the list closes when the box loses the focus.
    const item = (result, at) => {
      const onmousedown = (event) => {
        event.preventDefault();
        take(result);
      };
      const attributes = { id: `result-${at}`, role: "option", "aria-selected": at === active, onmousedown };
      return html("li", attributes, code(result.text), html("span", { class: "note" }, result.where));
    };
    list.replaceChildren(...(found.length > 0 ? found.map(item) : [html("li", { class: "faint" }, "Nothing matches.")]));
    setOpen(input.value.trim() !== "");
    input.setAttribute("aria-activedescendant", `result-${active}`);
    reveal(list, list.children[active]);
  };
  const refresh = () => {
    [found, active] = [input.value.trim() ? find(input.value.trim()) : [], 0];
    draw();
  };
  const onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: found.length - 1 }[event.key];
    if (event.key === "Escape") input.blur();
    else if (event.key === "Enter" && found[active]) take(found[active]);
    else if (isKnown(step) && found.length > 0) {
      active = (active + step) % found.length;
      draw();
    } else return;
    event.preventDefault();
  };
  fill(input, { oninput: refresh, onfocus: refresh, onblur: () => setOpen(false), onkeydown }, []);
}
