// The table of cures. A long one opens on the rows for the chosen target and for all at once.

const MOST_CURES_UNFOLDED = 20;

function showRepairs({ targetOfRow }) {
  const [rows, everything] = [byId("repairs").querySelectorAll("tbody tr"), byId("every-cure")];
  const isLong = rows.length > MOST_CURES_UNFOLDED;
  let chosen = null;

  function update() {
    rows.forEach((row, k) => {
      row.classList.toggle("chosen", targetOfRow[k] === chosen);
      row.classList.toggle("folded", isLong && !everything.checked && ![null, chosen].includes(targetOfRow[k]));
    });
  }

  everything.closest(".controls").hidden = !isLong;
  everything.addEventListener("change", update);
  onTarget((target) => ((chosen = target.name), update()));
}
