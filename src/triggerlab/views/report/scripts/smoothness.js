// Each grammar's mean distance to its neighbours and to the rest: a row each for a few, and a scatter plot for many.

const MOST_NAMED = 16;

function distanceAxis(points, count) {
  const distances = [...points.x, ...points.y];
  return roundedAxis(Math.max(...distances), count, asNumber, { start: Math.min(...distances) });
}

// A name has a row to itself, so no length of name can hide another.
function smoothnessRows(points, width) {
  const axis = distanceAxis(points, width < 500 ? 3 : 5);
  const at = (value) => `${100 * axis.place(value)}%`;
  const NEIGHBOURS = { d: polygon(12, 6), fill: COLOURS[0] };
  const REST = { d: polygon(4, 7, 0.5), fill: "none", stroke: COLOURS[1], "stroke-width": 2 };
  const mark = (look, x) => svg("svg", { x, y: "50%" }, svg("path", look));
  const track = (...marks) => html("td", {}, svg("svg", { class: "axis track", "aria-hidden": true }, marks));
  const row = (name, k) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, name, !points.smooth[k] && html("em", {}, " not smooth")),
      track(
        axis.ticks.map((tick) => svg("line", { x1: at(tick), x2: at(tick), y1: 0, y2: "100%" })),
        svg("line", { class: "base", x1: at(points.x[k]), x2: at(points.y[k]), y1: "50%", y2: "50%" }),
        mark(NEIGHBOURS, at(points.x[k])),
        mark(REST, at(points.y[k])),
      ),
    );
  const scale = axis.ticks.map((tick) =>
    svg("text", { x: at(tick), y: 16, "text-anchor": "middle" }, axis.spell(tick)),
  );
  const key = (look) => drawing(16, 16, {}, mark(look, 8));
  return [
    html("table", { class: "distances" }, points.names.map(row), html("tr", {}, html("td"), track(scale))),
    legend([
      [key(NEIGHBOURS), "mean distance to its neighbours"],
      [key(REST), "to the rest"],
    ]),
  ];
}

function smoothnessScatter(points, width) {
  const [axis, many] = [distanceAxis(points, 5), points.x.length > 300];
  const dot = (smooth, at, name) =>
    svg(
      "path",
      {
        d: smooth ? polygon(12, many ? 2.5 : 5) : polygon(3, 7),
        transform: `translate(${at})`,
        fill: COLOURS[smooth ? 0 : 1],
        opacity: many && smooth ? 0.35 : 0.75,
      },
      name && svg("title", {}, name),
    );
  const marks = (x, y) => [
    svg("line", { class: "marker", x1: x(axis.start), y1: y(axis.start), x2: x(axis.end), y2: y(axis.end) }),
    points.names.map((name, k) => dot(points.smooth[k], [x(points.x[k]), y(points.y[k])], name)),
  ];
  const kinds = [true, false].filter((smooth) => points.smooth.includes(smooth));
  const meaning = (smooth) => (smooth ? "smooth: above the diagonal" : "not smooth");
  return [
    plot(
      width,
      width * 0.8,
      { ...axis, title: "mean distance to neighbours" },
      { ...axis, title: "mean distance to the rest" },
      marks,
    ),
    legend(kinds.map((smooth) => [drawing(14, 14, {}, dot(smooth, [7, 7])), meaning(smooth)])),
  ];
}

function showSmoothness(points) {
  const draw = points.names.length <= MOST_NAMED ? smoothnessRows : smoothnessScatter;
  paint(byId("smoothness-chart"), (width) => draw(points, width));
}
