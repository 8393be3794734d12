// The source-by-target map: a table of numbers if it is small, and otherwise a picture with a cursor.

const MOST_NUMBERED = 16;
const PALEST = [250, 243, 230];
const DARKEST = [16, 66, 122];

// Lightness falls steadily with the value, so the map reads the same in grey.
const shade = (value) => `rgb(${PALEST.map((pale, k) => Math.round(pale + value * (DARKEST[k] - pale)))})`;

// The target in detail that a row stands for, or -1.
const targetOfRow = (heat, row) => heat.rowOfTarget.indexOf(row);

function targetButton(position) {
  const { name, title } = data.targets[position];
  const alias = html("span", { class: "alias" }, title.slice(name.length));
  const button = html("button", { type: "button", onclick: () => chooseTarget(position) }, name, alias);
  onTarget((_, chosen) => button.setAttribute("aria-pressed", chosen === position));
  return button;
}

function heatTable(heat) {
  const rows = heat.rows.map((name, row) => {
    const position = targetOfRow(heat, row);
    const cells = heat.values[row].map((value, column) =>
      html(
        "td",
        {
          style: `background:${shade(value)};color:${value > 0.62 ? "#fff" : "#000"}`,
          onclick: () => position >= 0 && chooseTarget(position),
        },
        heat.labels[row][column].replace("under ", "<").replace("over ", ">"),
      ),
    );
    return html("tr", {}, html("th", { scope: "row" }, position < 0 ? name : targetButton(position)), cells);
  });
  const head = html(
    "tr",
    {},
    html("td"),
    heat.columns.map((name) => html("th", { scope: "col" }, name)),
  );
  const size = heat.columns.length > 10 ? "dense" : heat.columns.length < 5 ? "small" : "";
  const caption = html("caption", {}, "target ↓   source →");
  return scrolling(
    "Heat map",
    html("table", { class: `heat ${size}` }, caption, html("thead", {}, head), html("tbody", {}, rows)),
  );
}

function heatCanvas(heat) {
  const [width, height] = [heat.columns.length, heat.rows.length];
  const canvas = html("canvas", {
    width,
    height,
    tabindex: 0,
    role: "application",
    style: `aspect-ratio:${clamp(width / height, 1.35, 60 / Math.min(height, 40))}`,
    "aria-label": "Heat map. The arrow keys move, and Enter chooses a target.",
  });
  const pen = canvas.getContext("2d");
  heat.values.forEach((values, row) =>
    values.forEach((value, column) => {
      pen.fillStyle = shade(value);
      pen.fillRect(column, row, 1, 1);
    }),
  );
  return canvas;
}

// A few of the names along one side, each at its own row or column.
function ticks(names, side, most) {
  const step = Math.ceil(names.length / most);
  return names.map(
    (name, k) =>
      k % step === 0 &&
      html(
        "span",
        {
          class: `tick ${side}`,
          style: `${side}:${(100 * (k + 0.5)) / names.length}%`,
          "aria-hidden": true,
        },
        shortened(name.split(" to ")[0], 7),
      ),
  );
}

function heatPicture(heat) {
  const [width, height, canvas] = [heat.columns.length, heat.rows.length, heatCanvas(heat)];
  const [band, cursor] = [html("div", { class: "row" }), html("div", { class: "cursor", hidden: "" })];
  const readout = html(
    "p",
    { id: "heat-readout", class: "readout", "aria-live": "polite" },
    "Point at a cell, or use the arrow keys.",
  );
  const rowStyle = (row) => `top:${(100 * row) / height}%;height:${100 / height}%`;
  let [row, column] = [0, 0];

  function moveTo(newRow, newColumn) {
    [row, column] = [clamp(newRow, 0, height - 1), clamp(newColumn, 0, width - 1)];
    cursor.hidden = false;
    cursor.style = `${rowStyle(row)};left:${(100 * column) / width}%;width:${100 / width}%`;
    fill(
      readout,
      `Source ${heat.columns[column]}, target ${heat.rows[row]}: `,
      html("strong", {}, heat.labels[row][column]),
      heat.averaging && " on average",
    );
  }
  function choose() {
    if (targetOfRow(heat, row) >= 0) chooseTarget(targetOfRow(heat, row));
    else readout.append(". Its detail was left out; --target adds it.");
  }
  function point(event) {
    const box = canvas.getBoundingClientRect();
    moveTo(
      Math.floor(((event.clientY - box.top) / box.height) * height),
      Math.floor(((event.clientX - box.left) / box.width) * width),
    );
  }
  canvas.addEventListener("pointermove", point);
  canvas.addEventListener("click", (event) => (point(event), choose()));
  canvas.addEventListener("keydown", (event) => {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], Enter: [0, 0] }[
      event.key
    ];
    if (!step) return;
    event.preventDefault();
    moveTo(row + step[0], column + step[1]);
    if (event.key === "Enter") choose();
  });
  onTarget((_, position) => (band.style = rowStyle((row = heat.rowOfTarget[position]))));

  const ramp = html("span", { class: "ramp", style: `background:linear-gradient(90deg,${shade(0)},${shade(1)})` });
  return [
    html("div", { class: "ends" }, html("span", {}, "target ↓   source →"), html("span", {}, "0%", ramp, "100%")),
    html("div", { class: "map" }, canvas, ticks(heat.columns, "left", 5), ticks(heat.rows, "top", 8), band, cursor),
    readout,
    html("p", { class: "note" }, heat.averaging, " The frame marks the chosen target."),
    data.targets.length <= MOST_NUMBERED &&
      html(
        "ul",
        { class: "chips" },
        data.targets.map((_, position) => html("li", {}, targetButton(position))),
      ),
  ];
}

function showHeat(heat) {
  fill(byId("heat-map"), heat.columns.length <= MOST_NUMBERED ? heatTable(heat) : heatPicture(heat));
}
