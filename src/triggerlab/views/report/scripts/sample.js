// Stepping through a learner that Python simulated.

const STEPS_PRINTED = 12;

const changed = (step) => step.moved;

function stepTable(steps) {
  const head = ["#", "heard", "tried", "kept"].map((name) => html("th", { scope: "col" }, name));
  const rows = steps.map((step) =>
    html(
      "tr",
      { class: changed(step) ? "moved" : null },
      [step.sentence, step.heard, step.tried, step.kept].map((cell) => html("td", {}, cell)),
    ),
  );
  return html("table", { class: "steps" }, html("thead", {}, html("tr", {}, head)), html("tbody", {}, rows));
}

function showSamples() {
  const menu = byId("sample-choice");
  let [target, sample, heard, drawn] = [null, null, 0, null];
  const statesNow = () => (heard ? (sample.steps[heard - 1].states ?? []) : [null, null, sample.state]);
  const withNumber = (state, name) => (drawn && state !== null ? drawn.withNumber(state, name) : name);

  function markedDiagram(width) {
    drawn = drawDiagram(target.diagram, width);
    const [held, tried, kept] = statesNow();
    const move = target.diagram.arrows.findIndex(({ ends }) => ends[0] === held && ends[1] === kept);
    drawn.states[kept]?.classList.add("chosen");
    if (tried !== kept) drawn.states[tried]?.classList.add("tried");
    drawn.arrows[move]?.classList.add("chosen");
    const key = "A solid ring is where the learner is, and a dashed ring what it tried and rejected.";
    return [drawn.parts, html("p", { class: "note" }, key)];
  }

  function markedSettings() {
    const settingsAfter = (count) => (count ? sample.steps[count - 1] : sample).settings;
    return settingGrids(settingsAfter(heard), heard ? settingsAfter(heard - 1) : [], target.setting);
  }

  function account() {
    const ending = heard === sample.steps.length && html("p", {}, html("strong", {}, withCommands(sample.ending)));
    if (!heard) return [html("h3", {}, "Before the first sentence"), html("p", {}, sample.opening), ending];
    const [step, [held, , kept]] = [sample.steps[heard - 1], statesNow()];
    const move = step.held ? `It moves from ${withNumber(held, step.held)} to ` : "It now holds ";
    const outcome = changed(step) ? move : "It stays with ";
    return [
      html("h3", {}, `Sentence ${asNumber(step.sentence)}`),
      html("p", { class: "heard" }, html("span", { class: "form" }, step.heard)),
      html(
        "p",
        {},
        step.why.replace(/^(the|its?|every|hypothesis) /, (word) => word[0].toUpperCase() + word.slice(1)),
        ".",
      ),
      html("p", {}, outcome, html("strong", {}, withNumber(kept, step.kept)), "."),
      ending,
    ];
  }

  function goTo(count) {
    heard = clamp(count, 0, sample.steps.length);
    for (const name of ["back", "restart"]) byId(`sample-${name}`).setAttribute("aria-disabled", heard === 0);
    for (const name of ["next", "skip"])
      byId(`sample-${name}`).setAttribute("aria-disabled", heard === sample.steps.length);
    drawn = null;
    byId("sample-diagram").hidden = !target.diagram && !target.setting;
    paint(byId("sample-diagram"), (width) =>
      target.diagram ? markedDiagram(width) : target.setting && markedSettings(),
    );
    fill(byId("sample-step"), account());
    fill(
      byId("sample-log"),
      heard > 0 && scrolling("Sentences so far", stepTable(sample.steps.slice(0, heard).reverse())),
    );
  }

  function begin() {
    sample = target.samples[menu.selectedIndex];
    fill(byId("sample-command"), sample.command);
    // Paper has no buttons, so it gets the first changes of grammar and the ending, wherever the reader has got to.
    const story = sample.steps.filter(changed).slice(0, STEPS_PRINTED);
    fill(byId("sample-story"), story.length > 0 && stepTable(story), html("p", {}, withCommands(sample.ending)));
    goTo(0);
  }

  const nextChange = () => sample.steps.findIndex((step, k) => k >= heard && changed(step)) + 1 || sample.steps.length;
  const moves = { back: () => heard - 1, next: () => heard + 1, skip: nextChange, restart: () => 0 };
  for (const [name, count] of Object.entries(moves))
    byId(`sample-${name}`).addEventListener("click", () => {
      goTo(count());
      reveal(byId("sample-panel"), drawn?.states[statesNow()[2]]);
    });
  menu.addEventListener("change", begin);
  onTarget((chosen) => {
    target = chosen;
    fill(
      menu,
      target.samples.map((each) => new Option(each.label)),
    );
    begin();
  });

  keepInAddress(
    "start",
    () => (menu.selectedIndex ? sample.start : null),
    (start) => {
      const starts = target.samples.map((each) => each.start);
      const named = positionOfGrammar(starts, start);
      menu.selectedIndex = Math.max(named, 0);
      begin();
      return named >= 0;
    },
  );
  keepInAddress(
    "step",
    () => (heard ? String(heard) : null),
    (count) => (goTo(parseInt(count) || 0), String(heard) === count),
  );
}
