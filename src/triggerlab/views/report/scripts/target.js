// The chosen target: its verdict, its curves, and the panel that explains a state, an arrow or a trap.

const isChoosingKey = (event) => ["Enter", " "].includes(event.key);
const chip = (label, onclick) => html("li", {}, html("button", { type: "button", onclick }, label));

function targetButton(position, onclick = null) {
  const { name, title } = data.targets[position];
  const text = title.startsWith(name) ? [name, html("span", { class: "alias" }, title.slice(name.length))] : title;
  const button = html("button", { type: "button", class: "target", onclick }, text);
  onTarget((_, chosen) => button.setAttribute("aria-pressed", chosen === position));
  return button;
}

function explanation(title, item) {
  const forms = (item.forms ?? []).map((form) => html("li", { class: "form" }, form));
  const fate = "fate" in item && html("span", { class: "badge" }, data.fates[item.fate]);
  return [
    html("h3", { tabindex: -1 }, title, " ", fate),
    item.setting && html("p", { class: "note" }, item.setting),
    item.paragraphs.map((paragraph) => html("p", {}, paragraph)),
    item.caption && html("p", {}, item.caption),
    forms.length > 0 && html("ul", { class: "chips" }, forms, item.more && html("li", {}, item.more)),
  ];
}

function makeChoosable(element, label, choose) {
  withAttributes(element, {
    role: "button",
    tabindex: 0,
    "aria-label": label,
    onclick: choose,
    onkeydown: (event) => isChoosingKey(event) && (event.preventDefault(), choose()),
  });
}

// Each way to explore a target gives what is chosen in it, as `read` and `restore` for the address.
function exploreDiagram(diagram, note) {
  const panel = byId("explanation");
  const nameOf = (arrow) => arrow.ends.map((state) => diagram.states[state].name).join(" → ");
  // A trap is the most telling state to open on, and failing that the start of some move.
  const trap = diagram.states.findIndex((state) => data.fates[state.fate] === "trap");
  const opening = trap >= 0 ? trap : (diagram.arrows[0]?.ends[0] ?? 0);
  let [state, arrow, drawn] = [opening, null, null];

  function mark() {
    drawn.states.forEach((element, k) => {
      element.classList.toggle("chosen", arrow === null && k === state);
      element.setAttribute("aria-pressed", arrow === null && k === state);
    });
    drawn.arrows.forEach((element, k) => {
      const near = diagram.arrows[k].ends[0] === state;
      element.classList.toggle("near", near);
      element.classList.toggle("chosen", k === arrow);
      element.setAttribute("aria-pressed", k === arrow);
      // Among hundreds of arrows, Tab stops only at those that leave the chosen state.
      element.setAttribute("tabindex", near || !drawn.crowded ? 0 : -1);
    });
  }

  function explainState() {
    const leaving = diagram.arrows.map(({ ends, label }, k) => {
      const destination = drawn.withNumber(ends[1], diagram.states[ends[1]].name);
      return ends[0] === state && chip(`To ${destination}: ${label}`, () => jump(state, k));
    });
    const title = drawn.withNumber(state, diagram.states[state].title);
    return [explanation(title, diagram.states[state]), html("ul", { class: "chips moves" }, leaving)];
  }

  function explainArrow() {
    const { ends } = diagram.arrows[arrow];
    const names = ends.map((end) => drawn.withNumber(end, diagram.states[end].name));
    const chips = ends.map((end, k) => chip(`About ${names[k]}`, () => jump(end)));
    return [explanation(names.join(" → "), diagram.arrows[arrow]), html("ul", { class: "chips moves" }, chips)];
  }

  function show(newState, newArrow = null) {
    [state, arrow] = [newState, newArrow];
    mark();
    fill(panel, arrow === null ? explainState() : explainArrow());
  }

  function choose(...choice) {
    show(...choice);
    reveal(panel, arrow === null ? drawn.states[state] : drawn.arrows[arrow]);
  }

  // The button that was pressed is gone, so the focus goes to the heading of what took its place.
  function jump(...choice) {
    choose(...choice);
    panel.querySelector("h3").focus({ preventScroll: true });
  }

  paint(byId("diagram"), (width) => {
    drawn = drawDiagram(diagram, width);
    diagram.states.forEach((each, k) =>
      makeChoosable(drawn.states[k], `${each.name}, ${data.fates[each.fate]}`, () => choose(k)),
    );
    diagram.arrows.forEach((each, k) =>
      makeChoosable(drawn.arrows[k], `${nameOf(each)}, ${each.label}`, () => choose(each.ends[0], k)),
    );
    show(state, arrow);
    return [drawn.parts, note];
  });
  return {
    read: () =>
      arrow !== null ? nameOf(diagram.arrows[arrow]) : state === opening ? null : diagram.states[state].name,
    restore(name) {
      const names = diagram.states.map((each) => each.name);
      const ends = name?.split(" → ").map((end) => positionOfGrammar(names, end));
      const namedArrow = diagram.arrows.findIndex((each) => nameOf(each) === name || `${each.ends}` === `${ends}`);
      const namedState = positionOfGrammar(names, name);
      if (namedArrow >= 0) show(diagram.arrows[namedArrow].ends[0], namedArrow);
      else show(namedState >= 0 ? namedState : opening);
      return namedArrow >= 0 || namedState >= 0;
    },
  };
}

// With no diagram, a chart of the fates stands above a list of traps.
function exploreTraps({ heading, traps }, drawFates) {
  const panel = byId("explanation");
  const choose = (k) => (event) => (show(k), reveal(panel, event.currentTarget));
  const chips = traps.map((trap, k) => chip(`${trap.title}: ${trap.size}`, choose(k)));
  let chosen = 0;

  function show(position) {
    chosen = position;
    chips.forEach((each, k) => each.firstChild.setAttribute("aria-pressed", k === chosen));
    fill(panel, traps.length ? explanation(traps[chosen].title, traps[chosen]) : html("p", {}, heading));
  }

  paint(byId("diagram"), (width) => [
    drawFates(width),
    traps.length > 0 && [html("p", {}, heading), html("ul", { class: "chips traps" }, chips)],
  ]);
  show(0);
  return {
    read: () => (chosen ? traps[chosen].title : null),
    restore(title) {
      const titles = traps.map((trap) => trap.title);
      const named = positionOfGrammar(titles, title);
      show(Math.max(named, 0));
      return named >= 0;
    },
  };
}

function showTargets() {
  const menu = byId("target-choice");
  let explored = { read: () => null, restore() {} };

  onTarget((target, position) => {
    menu.selectedIndex = position;
    for (const title of document.querySelectorAll(".target-title")) fill(title, target.title);
    if (!target.verdict) return;
    for (const part of ["status", "verdict", "why", "outlook", "command"])
      if (byId(`target-${part}`)) fill(byId(`target-${part}`), target[part]);
    const note = html("p", { class: "note" }, target.doomedNote);
    const drawFates = (width) =>
      target.fateBars ? [drawFateBars(target.fateBars, width), note] : fateCountTable(target.fateCounts);
    byId("diagram-guide").hidden = !target.diagram;
    explored = target.diagram ? exploreDiagram(target.diagram, note) : exploreTraps(target.traps, drawFates);
    paint(byId("curves"), (width) => lineChart(target.curves, width));
  });
  menu.addEventListener("change", () => chooseTarget(menu.selectedIndex));

  keepInAddress(
    "target",
    () => (menu.selectedIndex === data.firstTarget ? null : data.targets[menu.selectedIndex].name),
    (name) => {
      const names = data.targets.map((target) => target.name);
      const named = positionOfGrammar(names, name);
      chooseTarget(named >= 0 ? named : data.firstTarget);
      return named >= 0;
    },
  );
  keepInAddress(
    "about",
    () => explored.read(),
    (name) => explored.restore(name),
  );
}
