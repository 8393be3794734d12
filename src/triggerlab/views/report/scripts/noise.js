// The noise slider, which picks one of the levels that Python solved.

const MOST_BARS = 16;

function showNoise(noise) {
  const slider = byId("noise-level");
  let position = 0;

  function curves(width, level) {
    const own = noise.targets[position];
    const lines = [{ label: data.targets[position].title, ...own, bold: true, colour: COLOURS[0] }];
    if (noise.mean) lines.push({ label: `mean of ${noise.targets.length} targets`, values: noise.mean.values });
    const chart = {
      x: noise.levels,
      lines,
      across: "noise",
      up: "chance of success",
      shares: true,
      lowestTop: own.low && 0.1,
      keys: [[lineKey("marker"), "the chosen level"]],
    };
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

  // The rows are made once, so that a target's button keeps the focus when it is pressed.
  function bar(label, curve, attributes = {}) {
    const [length, number] = [html("div", { class: "bar" }), html("td", { class: "number" })];
    const track = html("td", { class: "track" }, length);
    return { curve, length, number, row: html("tr", attributes, html("th", { scope: "row" }, label), track, number) };
  }
  const bars = noise.targets.map((curve, k) =>
    bar(targetButton(k), curve, { class: "choosable", onclick: () => chooseTarget(k) }),
  );
  if (noise.mean) bars.push(bar("mean", noise.mean));
  const [caption, rows] = [html("caption"), bars.map(({ row }) => row)];
  fill(byId("noise-bars"), html("table", { class: "bars" }, caption, html("tbody", {}, rows)));

  function update() {
    const [level, own] = [slider.valueAsNumber, noise.targets[position]];
    byId("noise-shown").textContent = noise.labels[level];
    slider.setAttribute("aria-valuetext", noise.labels[level]);
    fill(
      byId("noise-readout"),
      `At ${noise.labels[level]} noise, `,
      html("strong", {}, own.labels[level]),
      ` of ${own.learners} succeed on ${data.targets[position].title} from ${own.start}. ${own.best}`,
    );
    paint(byId("noise-curves"), (width) => curves(width, level));
    fill(caption, `Success at ${noise.labels[level]} noise`);
    bars.forEach(({ curve, length, number, row }, k) => {
      length.style.width = `${100 * curve.values[level]}%`;
      fill(number, curve.labels[level]);
      row.classList.toggle("chosen", k === position);
      row.hidden = noise.targets.length > MOST_BARS && k !== position && curve !== noise.mean;
    });
  }

  slider.addEventListener("input", update);
  onTarget((_, chosen) => ((position = chosen), update()));

  const perCents = noise.labels.map((label) => label.replace("%", ""));
  keepInAddress(
    "noise",
    () => (slider.valueAsNumber ? perCents[slider.valueAsNumber] : null),
    (perCent) => {
      slider.value = Math.max(perCents.indexOf(perCent), 0);
      update();
      return perCents.includes(perCent);
    },
  );
}
