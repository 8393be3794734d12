// Figures for a theory too large to list, where there are counts and settings but no states to draw.

// Counts differ by many powers of ten, so a bar grows with the number of digits.
function fateCountTable(counts) {
  const caption = "Starts, by their fate";
  const most = Math.max(...counts.map((each) => each.digits));
  const row = ({ fate, count, share, digits }) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, fateKey(fate), data.fates[fate]),
      html("td", { class: "track" }, html("div", { class: "bar", style: `width:${(100 * digits) / most}%` })),
      html("td", { class: "number" }, count, html("div", { class: "note" }, share)),
    );
  return (
    counts.length > 0 && [
      scrolling(caption, html("table", { class: "bars fates" }, html("caption", {}, caption), counts.map(row))),
      html(
        "p",
        { class: "note" },
        "A bar grows with the digits of its count. The doomed starts include those in traps.",
      ),
    ]
  );
}

// Each grammar that a learner holds, value by value. `earlier` are those that it held at the step before.
function settingGrids(settings, earlier, target) {
  const cell = (setting, before) => (parameter, k) => {
    const marks = [setting[k] !== target[k] && "unlike", before && setting[k] !== before[k] && "changed"];
    const value = parameter.values[setting[k]] ?? "*";
    return html("li", { class: marks.filter(Boolean).join(" ") }, `${parameter.name}=${value}`);
  };
  const grids = settings.map((setting, k) => [
    settings.length > 1 && html("p", { class: "note" }, `Hypothesis ${k + 1}`),
    html("ul", { class: "chips setting" }, data.parameters.map(cell(setting, earlier[k]))),
  ]);
  const key =
    "The learner's values. Those unlike the target's are shaded and bold, and one that has just changed is ringed.";
  return [
    grids,
    html("p", { class: "note" }, settings.length ? key : "It favours no grammar yet."),
  ];
}
