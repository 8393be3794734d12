// Putting the page together.

showHeat(data.heat);
onTarget(showTarget);
if (data.noise) showNoise(data.noise);
showSamples();
if (data.smoothness) paint(byId("smoothness-chart"), (width) => smoothnessChart(data.smoothness, width));
for (const name of ["comparison", "change"]) {
  if (data[name]) paint(byId(`${name}-chart`), (width) => lineChart(data[name], width));
}

byId("target-choice").addEventListener("change", (event) => chooseTarget(event.target.selectedIndex));
chooseTarget(data.firstTarget);

// Folded tables are printed too.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  folded.forEach((each) => (each.open = true));
  addEventListener("afterprint", () => folded.forEach((each) => (each.open = false)), { once: true });
});
