"use strict";
// The top of the page: the summary, the verdicts, the grid and the bars.
// The scripts are joined into one, and this comes first, so it also has the helpers that all of them use.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const formatNumber = new Intl.NumberFormat("en-US").format;

// escapeInvisible spells out characters that are invisible, or that would reorder the text around them.
function escapeInvisible(text) {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);
}

// element creates an element. Strings become text nodes, never markup, and falsy children are left out.
function element(tag, className, ...children) {
  const created = document.createElement(tag);
  if (className) created.className = className;
  for (const child of children) {
    if (child) created.append(typeof child === "string" ? escapeInvisible(child) : child);
  }
  return created;
}

function setText(id, text) {
  byId(id).textContent = escapeInvisible(text);
}

const badgeElement = (badge, tag = "span") => element(tag, `mark ${badge.tone ?? ""}`, badge.text);

// reveal shows a section, which starts hidden, and returns it.
function reveal(id) {
  byId(id).hidden = false;
  return byId(id);
}

function showThemeButton() {
  const button = reveal("theme");
  const systemDark = matchMedia("(prefers-color-scheme: dark)");
  const settings = document.documentElement.dataset;
  const isDark = () => (settings.theme ? settings.theme === "dark" : systemDark.matches);
  const updateButton = () => {
    button.textContent = isDark() ? "Light theme" : "Dark theme";
  };
  button.addEventListener("click", () => {
    settings.theme = isDark() ? "light" : "dark";
    updateButton();
  });
  systemDark.addEventListener("change", updateButton);
  updateButton();
}

function showProblems(problems) {
  for (const problem of problems) {
    const list = reveal("problems").querySelector("ul");
    list.append(element("li", "", `${problem.path}: ${problem.message}`));
  }
}

function showCounters(counters) {
  for (const counter of counters) {
    const value = element("dd", counter.value ? counter.tone : "", formatNumber(counter.value));
    reveal("figures").append(element("div", "", element("dt", "faint", counter.label), value));
  }
}

function showFindings(findings) {
  for (const finding of findings) {
    const block = element("div", "finding", badgeElement(finding.mark), element("strong", "", finding.title));
    if (finding.mark.detail) block.append(element("p", "", finding.mark.detail));
    for (const step of finding.steps ?? []) {
      const commands = (step.code ?? []).map((line) => element("code", "", line));
      const remark = step.remark && element("p", "faint", step.remark);
      block.append(element("div", "", step.text, ...commands, remark));
    }
    reveal("findings").append(block);
  }
}

// gridHeader returns the title of a row or a column. A target's features go on lines of their own.
function gridHeader(badge, scope) {
  const [name, ...features] = scope === "col" ? badge.text.split(/:(?=sramecc|xnack)/) : [badge.text];
  const smallLines = [...features, badge.detail].filter(Boolean).map((line) => element("small", "", line));
  const header = element("th", "", name, ...smallLines);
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
  const titles = element("tr", "", element("td"), ...columns.map((column) => gridHeader(column, "col")));
  const body = element("tbody");
  for (const row of grid.rows ?? []) {
    const cells = row.cells.map((badge, i) => gridCell(badge, row.part, columns[i]));
    body.append(element("tr", "", gridHeader(row.part, "row"), ...cells));
  }
  setText("grid-title", grid.title);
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
    list.append(element("span", "", bar.label), track, element("span", bar.value.tone, bar.value.text));
  }
  if (isComparison) list.append(element("span", "legend faint", "The thin bar is the old build."));
}

setText("command", report.command);
setText("subject", report.subject);
byId("summary").replaceChildren(element("span", "", report.verdict && badgeElement(report.verdict), report.summary));
showThemeButton();
showProblems(report.problems ?? []);
showCounters(report.figures ?? []);
showFindings(report.findings ?? []);
if (report.grid) showGrid(report.grid);
if (report.bars) showBars(report.bars);
for (const note of report.notes ?? []) byId("notes").append(element("p", "", note));
