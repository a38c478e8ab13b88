// A click on a heading sorts its table, and a second click reverses it. "n/a" stays last.
function keyOf(cell) {
  const text = cell?.dataset.key ?? cell?.textContent.trim() ?? "";
  return cell?.matches(".n") ? parseFloat(text.replaceAll(",", "")) : text;
}

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const order = (first, second) => {
    const [a, b] = [first, second].map((row) => keyOf(row.cells[heading.cellIndex]));
    if (typeof a === "string") return sign * a.localeCompare(b, "en", { numeric: true });
    return Number.isNaN(a) - Number.isNaN(b) || sign * (a - b) || 0;
  };
  for (const body of heading.closest("table").tBodies) body.append(...[...body.rows].sort(order));
}

for (const heading of document.querySelectorAll("table:not(.fixed) thead th:not(:empty)")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  button.addEventListener("click", () => sortBy(heading));
  heading.append(button);
}

const baseline = document.getElementById("baseline");
function showComparison() {
  document.querySelectorAll(".against").forEach((table, at) => {
    table.hidden = at !== baseline.selectedIndex;
  });
}
if (baseline) {
  baseline.addEventListener("change", showComparison);
  addEventListener("pageshow", showComparison);
}
