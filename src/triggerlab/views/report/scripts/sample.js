// Stepping through a learner that Python simulated.

function showSamples() {
  let [target, sample, heard] = [null, null, 0];
  const changed = (step) => step.kept !== step.held;

  function markedDiagram(width) {
    const drawn = drawDiagram(target.diagram, width);
    const [held, tried, kept] = heard ? sample.steps[heard - 1].states : [null, null, sample.state];
    drawn.states[kept]?.classList.add("chosen");
    if (tried !== kept) drawn.states[tried]?.classList.add("tried");
    drawn.arrows[target.diagram.arrows.findIndex(({ ends }) => ends[0] === held && ends[1] === kept)]?.classList.add(
      "chosen",
    );
    return [
      drawn.parts,
      html(
        "p",
        { class: "note" },
        "A solid ring is where the learner is, and a dashed ring what it tried and rejected.",
      ),
    ];
  }

  function account() {
    const ending = heard === sample.steps.length && html("p", {}, html("strong", {}, sample.ending));
    if (!heard)
      return [
        html("h3", {}, "Before the first sentence"),
        html("p", {}, `The learner starts from ${sample.label}.`),
        ending,
      ];
    const step = sample.steps[heard - 1];
    return [
      html("h3", {}, `Sentence ${step.sentence}`),
      html("p", { class: "heard" }, html("span", { class: "form" }, step.heard)),
      html("p", {}, step.why, "."),
      html(
        "p",
        {},
        changed(step) ? `It moves from ${step.held} to ` : "It stays with ",
        html("strong", {}, step.kept),
        ".",
      ),
      ending,
    ];
  }

  function log() {
    const rows = sample.steps
      .slice(0, heard)
      .reverse()
      .map((step) =>
        html(
          "tr",
          { class: changed(step) ? "moved" : null },
          [step.sentence, step.heard, step.tried, step.kept].map((cell) => html("td", {}, cell)),
        ),
      );
    const head = html(
      "tr",
      {},
      ["#", "heard", "tried", "kept"].map((name) => html("th", { scope: "col" }, name)),
    );
    return (
      heard > 0 && scrolling("Sentences so far", html("table", {}, html("thead", {}, head), html("tbody", {}, rows)))
    );
  }

  function goTo(count) {
    heard = clamp(count, 0, sample.steps.length);
    for (const name of ["back", "restart"]) byId(`sample-${name}`).setAttribute("aria-disabled", heard === 0);
    for (const name of ["next", "skip"])
      byId(`sample-${name}`).setAttribute("aria-disabled", heard === sample.steps.length);
    fill(byId("sample-step"), account());
    fill(byId("sample-log"), log());
    byId("sample-diagram").hidden = !target.diagram;
    paint(byId("sample-diagram"), (width) => target.diagram && markedDiagram(width));
  }

  function begin() {
    sample = target.samples[byId("sample-choice").selectedIndex];
    byId("sample-command").textContent = sample.command;
    goTo(0);
  }

  const nextChange = () => sample.steps.findIndex((step, k) => k >= heard && changed(step)) + 1 || sample.steps.length;
  const moves = { back: () => heard - 1, next: () => heard + 1, skip: nextChange, restart: () => 0 };
  for (const [name, count] of Object.entries(moves))
    byId(`sample-${name}`).addEventListener("click", () => goTo(count()));
  byId("sample-choice").addEventListener("change", begin);
  // Paper has no buttons, so it gets the story up to the first change.
  addEventListener("beforeprint", () => heard || goTo(nextChange()));
  onTarget((chosen) => {
    target = chosen;
    fill(
      byId("sample-choice"),
      target.samples.map((each) => html("option", {}, each.label)),
    );
    begin();
  });
}
