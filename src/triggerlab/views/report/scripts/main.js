// Putting the page together.

typeset(document.querySelector("main"));
document.querySelectorAll(".scroll").forEach(watchOverflow);
new ResizeObserver(measureBar).observe(document.querySelector("nav"));
keepFocusInView();

showTargets();
if (data.heat) showHeat(data.heat);
if (data.noise) showNoise(data.noise);
showSamples();
if (data.smoothness) showSmoothness(data.smoothness);
if (data.repairs) showRepairs(data.repairs);
const charts = { comparison: data.comparison, progress: data.comparison?.progress, change: data.change };
for (const [name, chart] of Object.entries(charts)) {
  if (chart) paint(byId(`${name}-chart`), (width) => lineChart(chart, width));
}

chooseTarget(data.firstTarget);
followAddress();

// Folded tables are printed too.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  folded.forEach((each) => (each.open = true));
  addEventListener("afterprint", () => folded.forEach((each) => (each.open = false)), { once: true });
});
