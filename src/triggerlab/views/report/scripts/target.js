// The chosen target: its verdict, its curves, and the panel that explains a state or an arrow.

function explanation(title, item) {
  const forms = (item.forms ?? []).map((form) => html("li", { class: "form" }, form));
  return [
    html("h3", {}, title, " ", "fate" in item && html("span", { class: "badge" }, data.fates[item.fate])),
    item.setting && html("p", { class: "note" }, item.setting),
    item.paragraphs.map((paragraph) => html("p", {}, paragraph)),
    item.caption && html("p", {}, item.caption),
    forms.length > 0 && html("ul", { class: "chips" }, forms, item.more && html("li", {}, item.more)),
  ];
}

const chip = (label, onclick) => html("li", {}, html("button", { type: "button", onclick }, label));

function makeChoosable(element, label, choose) {
  withAttributes(element, {
    role: "button",
    tabindex: 0,
    "aria-label": label,
    onclick: choose,
    onkeydown: (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), choose()),
  });
}

function exploreDiagram(diagram) {
  const nameOf = (arrow) => arrow.ends.map((state) => diagram.states[state].name).join(" → ");
  // A trap is the most telling state to open on, and failing that the start of some move.
  const trap = diagram.states.findIndex((state) => data.fates[state.fate] === "trap");
  let [state, arrow, drawn] = [trap >= 0 ? trap : (diagram.arrows[0]?.ends[0] ?? 0), null, null];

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

  function choose(newState, newArrow = null) {
    [state, arrow] = [newState, newArrow];
    mark();
    const jump =
      (...choice) =>
      () => (choose(...choice), byId("explanation").querySelector("button")?.focus());
    const leaving = diagram.arrows.map(
      (each, k) => each.ends[0] === state && chip(`${nameOf(each)}: ${each.label}`, jump(state, k)),
    );
    const ends =
      arrow !== null && diagram.arrows[arrow].ends.map((end) => chip(`About ${diagram.states[end].name}`, jump(end)));
    const shown = ends
      ? explanation(nameOf(diagram.arrows[arrow]), diagram.arrows[arrow])
      : explanation(diagram.states[state].title, diagram.states[state]);
    fill(byId("explanation"), shown, html("ul", { class: "chips moves" }, ends || leaving));
  }

  paint(byId("diagram"), (width) => {
    drawn = drawDiagram(diagram, width);
    diagram.states.forEach((each, k) =>
      makeChoosable(drawn.states[k], `${each.name}, ${data.fates[each.fate]}`, () => choose(k)),
    );
    diagram.arrows.forEach((each, k) =>
      makeChoosable(drawn.arrows[k], `${nameOf(each)}, ${each.label}`, () => choose(each.ends[0], k)),
    );
    mark();
    return drawn.parts;
  });
  choose(state);
}

function exploreFateBars(fateBars) {
  const chosen = html("div");
  const chips = fateBars.traps.map((trap, k) => chip(`${trap.title}: ${trap.caught}`, () => choose(k)));
  function choose(position) {
    chips.forEach((each, k) => each.firstChild.setAttribute("aria-pressed", k === position));
    fill(chosen, explanation(fateBars.traps[position].title, fateBars.traps[position]));
  }
  paint(byId("diagram"), (width) => drawFateBars(fateBars, width));
  fill(byId("explanation"), html("p", {}, fateBars.heading), html("ul", { class: "chips traps" }, chips), chosen);
  if (chips.length) choose(0);
}

function showTarget(target, position) {
  byId("target-choice").selectedIndex = position;
  for (const title of document.querySelectorAll(".target-title")) title.textContent = target.title;
  for (const part of ["status", "verdict", "why", "outlook", "command"])
    byId(`target-${part}`).textContent = target[part];
  byId("diagram-guide").hidden = !target.diagram;
  if (target.diagram) exploreDiagram(target.diagram);
  else exploreFateBars(target.fateBars);
  paint(byId("curves"), (width) => lineChart(target.curves, width));
}
