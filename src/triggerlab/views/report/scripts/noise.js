// The noise slider, which picks one of the levels that Python solved.

const MOST_BARS = 16;

function showNoise(noise) {
  const slider = byId("noise-level");
  let position = 0;

  function curves(width, level) {
    const own = noise.targets[position];
    const lines = [{ label: data.targets[position].title, values: own.values, bold: true, colour: COLOURS[0] }];
    if (noise.mean) lines.push({ label: `mean of ${noise.targets.length} targets`, values: noise.mean.values });
    const chart = { x: noise.levels, lines, across: "noise", up: "chance of success", shares: true };
    return lineChart(chart, width, (x, y) => {
      const across = x(noise.levels[level]);
      return [
        svg("line", { class: "marker", x1: across, x2: across, y1: y(0), y2: MARGIN.top }),
        svg("circle", {
          cx: across,
          cy: y(own.values[level]),
          r: 7,
          fill: "#fff",
          stroke: COLOURS[0],
          "stroke-width": 3,
        }),
      ];
    });
  }

  function bar(label, curve, level, chosen) {
    const length = html("div", { class: "bar", style: `width:${100 * curve.values[level]}%` });
    return html(
      "tr",
      { class: chosen ? "chosen" : null },
      html("th", { scope: "row" }, label),
      html("td", { class: "track" }, length),
      html("td", { class: "number" }, curve.labels[level]),
    );
  }

  function update() {
    const [level, own] = [slider.valueAsNumber, noise.targets[position]];
    byId("noise-shown").textContent = noise.labels[level];
    slider.setAttribute("aria-valuetext", noise.labels[level]);
    const best = own.helps
      ? `Its best is ${own.labels[own.best]}, at ${noise.labels[own.best]} noise.`
      : "Noise does not help it.";
    fill(
      byId("noise-readout"),
      `At ${noise.labels[level]} noise, `,
      html("strong", {}, own.labels[level]),
      ` of learners succeed on ${data.targets[position].title} from ${noise.start}. ${best}`,
    );
    paint(byId("noise-curves"), (width) => curves(width, level));
    const bars = noise.targets.map(
      (curve, k) =>
        (k === position || noise.targets.length <= MOST_BARS) &&
        bar(data.targets[k].title, curve, level, k === position),
    );
    const caption = html("caption", {}, `Success at ${noise.labels[level]} noise`);
    fill(
      byId("noise-bars"),
      html("table", { class: "bars" }, caption, html("tbody", {}, bars, noise.mean && bar("mean", noise.mean, level))),
    );
  }

  slider.addEventListener("input", update);
  onTarget((_, chosen) => ((position = chosen), update()));
}
