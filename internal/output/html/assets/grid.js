// The grid of parts, and the bars of sizes.

// gridHeader returns the title of a row or a column. A target's features go on lines of their own.
function gridHeader(badge, scope) {
  const [name, ...features] = scope === "col" ? badge.text.split(/:(?=sramecc|xnack)/) : [badge.text];
  const smallLines = [...features, badge.detail].filter(Boolean).map((line) => element("small", "", line));
  const header = element("th", "", element("span", "", name, ...smallLines));
  header.scope = scope;
  return header;
}

// gridCell returns a cell. One with a detail is a button, which shows it below the grid.
function gridCell(badge, part, column) {
  if (!badge.text) return element("td", "faint", "–");
  if (!badge.detail) return element("td", "", badgeElement(badge));
  const button = badgeElement(badge, "button");
  button.title = escapeInvisible(badge.detail);
  button.tabIndex = -1; // the arrow keys move among the cells, so that Tab can pass the grid
  button.addEventListener("focus", () => setText("grid-detail", `${part.text} on ${column.text}: ${badge.detail}`));
  button.addEventListener("click", () => button.focus());
  return element("td", "", button);
}

// neighbour returns the button that an arrow key leads to from the focused one, if there is one.
function neighbour(buttons, key) {
  const at = buttons.indexOf(document.activeElement);
  const inSameColumn = (button) => at < 0 || button.parentNode.cellIndex === buttons[at].parentNode.cellIndex;
  switch (key) {
    case "ArrowRight":
      return buttons[at + 1];
    case "ArrowLeft":
      return buttons[at - 1];
    case "ArrowDown":
      return buttons.slice(at + 1).find(inSameColumn);
    case "ArrowUp":
      return buttons.slice(0, Math.max(at, 0)).findLast(inSameColumn);
  }
}

function showGrid(grid) {
  const columns = grid.columns ?? [];
  const titles = element("tr", "", element("td", "corner"), ...columns.map((column) => gridHeader(column, "col")));
  const body = element("tbody");
  for (const row of grid.rows ?? []) {
    const cells = row.cells.map((badge, i) => gridCell(badge, row.part, columns[i]));
    body.append(element("tr", "", gridHeader(row.part, "row"), ...cells));
  }
  setText("grid-title", grid.title);
  setText("grid-note", grid.note ?? "");
  const section = reveal("grid");
  section.querySelector("table").append(element("thead", "", titles), body);

  const buttons = [...body.querySelectorAll("button")];
  section.addEventListener("keydown", (event) => {
    const next = neighbour(buttons, event.key);
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
}

function showBars(bars) {
  const isComparison = "old_bytes" in bars[0];
  const largest = bars.reduce((max, bar) => Math.max(max, bar.bytes, bar.old_bytes ?? 0), 1);
  const barElement = (bytes, className) => {
    const bar = element("div", className);
    bar.style.width = `${(100 * bytes) / largest}%`;
    return bar;
  };
  const list = reveal("bars").querySelector(".bars");
  for (const bar of bars) {
    const oldBar = isComparison && barElement(bar.old_bytes, "bar old");
    const track = element("div", "", oldBar, barElement(bar.bytes, "bar"));
    const value = element("span", bar.value.tone, bar.value.text);
    list.append(element("span", "", bar.label), track, value, element("span", "faint", bar.share));
  }
  if (isComparison) list.append(element("span", "legend faint", "The thin bar is the old build."));
}

if (report.grid) showGrid(report.grid);
if (report.bars) showBars(report.bars);
