// The frame of the page: its title, the tabs, the choice of a candidate, and the keys.

const VIEWS = {
  programs: ["Programs", programsView],
  candidates: ["Candidates", candidatesView],
  derivation: ["Derivation", derivationView],
  "what-if": ["What if", whatIfView],
  rules: ["Rules", rulesView],
  kernels: ["Kernels", kernelsView],
};
const viewNames = Object.keys(VIEWS);

function render() {
  const root = byId("view");
  const focused = document.activeElement.closest("#view *, #tabs *");
  for (const name of viewNames) {
    fill(byId(`tab-${name}`), { "aria-selected": name === state.view, tabindex: name === state.view ? 0 : -1 }, []);
  }
  byId("candidate").selectedIndex = state.candidate;
  root.setAttribute("aria-labelledby", `tab-${state.view}`);
  root.replaceChildren();
  root.scrollTop = 0;
  VIEWS[state.view][1](root);
  // What had the focus is gone, and the keyboard must not start again from the top.
  const heir = focused?.role === "tab" ? null : (byId(focused?.id) ?? byId("rule"));
  if (focused) (heir ?? byId(`tab-${state.view}`)).focus({ preventScroll: true });
}

function onShortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const candidate = state.candidate + { "[": -1, "]": 1 }[event.key];
  if (event.key === "/") byId("search").select();
  else if (event.key === "m") go({ view: "programs", asText: !state.asText });
  else if (facts.candidates[candidate]) go({ candidate });
  else if (viewNames[event.key - 1]) go({ view: viewNames[event.key - 1] });
  else return;
  event.preventDefault();
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

function start() {
  document.title = `@${facts.function} · linsat explore`;
  byId("function").textContent = `@${facts.function}`;
  byId("setting").textContent = `${facts.file.split("/").at(-1)} · --cost ${facts.cost_model} · --fp ${facts.fp}`;
  const tabs = viewNames.map((view, at) =>
    html("button", { type: "button", role: "tab", id: `tab-${view}`, title: `Key: ${at + 1}`, onclick: () => go({ view }) }, VIEWS[view][0]));
  const step = (key, at) => (at + { ArrowRight: 1, ArrowLeft: tabs.length - 1 }[key]) % tabs.length;
  rove(fill(byId("tabs"), {}, tabs), tabs, step);
  const options = facts.candidates.map(({ cost }, at) => html("option", {}, `Candidate ${at + 1} · ${count(cost)}`));
  fill(byId("candidate"), { title: "Keys: [ and ]", onchange: ({ target }) => go({ candidate: target.selectedIndex }) }, options);
  byId("theme").addEventListener("click", switchTheme);
  document.addEventListener("keydown", onShortcut);
  document.addEventListener("statechange", render);
  startSearch();
  render();
}

start();
