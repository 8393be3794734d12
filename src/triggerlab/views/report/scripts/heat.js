// The source-by-target map: a table of numbers if it is small, and otherwise a picture with a cursor.

const MOST_NUMBERED = 16;
const WIDEST_UPRIGHT_NAME = 50;
const PALEST = [250, 243, 230];
const DARKEST = [16, 66, 122];
const THIN_ROWS_HEIGHT = 400; // of all the rows that cannot be chosen
const TALLEST_THIN_ROW = 14;

// Lightness falls steadily with the value, so the map reads the same in grey.
const shade = (value) => `rgb(${PALEST.map((pale, k) => Math.round(pale + value * (DARKEST[k] - pale)))})`;

// The target in detail that a row stands for, or -1.
const targetOfRow = (heat, row) => heat.rowOfTarget.indexOf(row);

function chooseOnMap(position, element) {
  chooseTarget(position);
  reveal(byId("target-panel"), element);
}

function heatTable(heat) {
  const rows = heat.rows.map((name, row) => {
    const position = targetOfRow(heat, row);
    const cells = heat.values[row].map((value, column) =>
      html(
        "td",
        { style: `background:${shade(value)};color:${value > 0.62 ? "#fff" : "#000"}` },
        heat.labels[row][column].replace("under ", "<").replace("over ", ">"),
      ),
    );
    if (position < 0) return html("tr", {}, html("th", { scope: "row" }, name), cells);
    const onclick = (event) => chooseOnMap(position, event.currentTarget);
    return html("tr", { class: "choosable", onclick }, html("th", { scope: "row" }, targetButton(position)), cells);
  });
  const turned = widthOfLongest(heat.columns, 15) > WIDEST_UPRIGHT_NAME;
  const head = html(
    "tr",
    { class: turned ? "turned" : null },
    html("td"),
    heat.columns.map((name) => html("th", { scope: "col" }, html("span", {}, name))),
  );
  const size = heat.columns.length > 10 ? "dense" : heat.columns.length < 5 ? "small" : "";
  const caption = html("caption", {}, "target ↓   source →");
  return scrolling(
    "Heat map",
    html("table", { class: `heat ${size}` }, caption, html("thead", {}, head), html("tbody", {}, rows)),
  );
}

// The map in bands. A target that can be chosen has one to itself, and the rows between two such share one.
function bandsOf(heat) {
  const bands = [];
  heat.rows.forEach((_, row) => {
    const position = targetOfRow(heat, row);
    if (position < 0 && bands.at(-1)?.position < 0) bands.at(-1).count += 1;
    else bands.push({ position, first: row, count: 1 });
  });
  return bands;
}

function bandCanvas(heat, band) {
  const canvas = html("canvas", { width: heat.columns.length, height: band.count });
  const pen = canvas.getContext("2d");
  heat.values.slice(band.first, band.first + band.count).forEach((values, row) =>
    values.forEach((value, column) => {
      pen.fillStyle = shade(value);
      pen.fillRect(column, row, 1, 1);
    }),
  );
  return canvas;
}

// The first source in each of a few equal parts of the map's width.
function sourceTicks(names) {
  const firsts = names.map((name) => name.split(" to ")[0]);
  const count = widthOfLongest(firsts, 12) > WIDEST_UPRIGHT_NAME ? 2 : 4;
  const ticks = Array.from({ length: count }, (_, k) => firsts[Math.floor((k * names.length) / count)]);
  return html(
    "div",
    { class: "ticks", "aria-hidden": true },
    ticks.map((name) => html("span", {}, name)),
  );
}

function heatPicture(heat) {
  const [width, height, bands] = [heat.columns.length, heat.rows.length, bandsOf(heat)];
  const thinRow = clamp(THIN_ROWS_HEIGHT / (height - heat.rowOfTarget.length), 1, TALLEST_THIN_ROW);
  const cursor = html("div", { class: "cursor" });
  const readout = byId("heat-readout");
  let [row, column] = [0, 0];
  let kept = null; // the cell that was last chosen or reached by key, to which the cursor returns after a hover

  function moveTo(newRow, newColumn) {
    [row, column] = [clamp(newRow, 0, height - 1), clamp(newColumn, 0, width - 1)];
    const band = bands.findLast((each) => each.first <= row);
    const place = {
      top: (row - band.first) / band.count,
      height: 1 / band.count,
      left: column / width,
      width: 1 / width,
    };
    for (const [side, share] of Object.entries(place)) cursor.style[side] = `${100 * share}%`;
    if (cursor.parentNode !== band.cells) band.cells.append(cursor);
    const chance = html("strong", {}, heat.labels[row][column]);
    const isMean = heat.averaging && " on average";
    fill(readout, `Source ${heat.columns[column]}, target ${heat.rows[row]}: `, chance, isMean);
  }
  function returnToKept() {
    if (kept) return moveTo(...kept);
    cursor.remove();
    fill(readout, "Point at a cell, or use the arrow keys.");
  }
  function choose() {
    kept = [row, column];
    if (targetOfRow(heat, row) >= 0) chooseTarget(targetOfRow(heat, row));
    else readout.append(". Its detail was left out; --target adds it.");
    reveal(byId("target-panel"), cursor);
  }
  function point(band, event) {
    const box = band.cells.getBoundingClientRect();
    const down = clamp(Math.floor(((event.clientY - box.top) / box.height) * band.count), 0, band.count - 1);
    moveTo(band.first + down, Math.floor(((event.clientX - box.left) / box.width) * width));
  }
  function press(event) {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    if (event.target !== event.currentTarget || !(step || isChoosingKey(event))) return;
    event.preventDefault();
    moveTo(row + (step?.[0] ?? 0), column + (step?.[1] ?? 0));
    kept = [row, column];
    if (step) uncover(cursor);
    else choose();
  }
  function bandElement(band) {
    const onclick = (event) => (point(band, event), choose());
    const onpointermove = (event) => point(band, event);
    band.cells = html("div", { class: "cells", onclick, onpointermove, onpointerleave: returnToKept }, bandCanvas(heat, band));
    if (band.position < 0) {
      band.cells.style.height = `${band.count * thinRow}px`;
      return html("div", { class: "band" }, band.cells);
    }
    const button = targetButton(band.position, (event) => chooseOnMap(band.position, event.currentTarget));
    return html("div", { class: "band choosable" }, button, band.cells);
  }

  onTarget((_, position) => {
    row = heat.rowOfTarget[position];
    kept &&= [row, kept[1]];
    returnToKept();
  });
  const ramp = html("span", { class: "ramp", style: `background:linear-gradient(90deg,${shade(0)},${shade(1)})` });
  const label = "Heat map. The arrow keys move, and Enter or Space chooses a target.";
  return [
    html("div", { class: "ends" }, html("span", {}, "target ↓   source →"), html("span", {}, "0%", ramp, "100%")),
    html(
      "div",
      { class: "map", tabindex: 0, role: "application", "aria-label": label, onkeydown: press },
      sourceTicks(heat.columns),
      bands.map(bandElement),
    ),
    html("p", { class: "note" }, bands.length < height && "Only the named rows can be chosen. ", heat.averaging),
  ];
}

function showHeat(heat) {
  fill(byId("heat-map"), heat.columns.length <= MOST_NUMBERED ? heatTable(heat) : heatPicture(heat));
}
