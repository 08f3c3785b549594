"use strict";
// The head of the page, the verdicts, the grid and the bars.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const number = new Intl.NumberFormat("en-US").format;

// Characters that are invisible, or that would turn the text around them, are spelled out.
const visible = (text) => text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (c) => `\\u{${c.codePointAt(0).toString(16)}}`);

// make is the only way in which the report's text enters the page, and it makes text nodes.
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) {
    if (child) element.append(typeof child === "string" ? visible(child) : child);
  }
  return element;
}

const badge = (mark, tag = "span") => make(tag, `mark ${mark.tone ?? ""}`, mark.text);

function reveal(id) {
  byId(id).hidden = false;
  return byId(id);
}

function showThemeButton() {
  const button = reveal("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const label = () => (button.textContent = isDark() ? "Light theme" : "Dark theme");
  button.addEventListener("click", () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    label();
  });
  system.addEventListener("change", label);
  label();
}

function showFindings(findings) {
  for (const finding of findings) {
    const block = make("div", "finding", badge(finding.mark), make("strong", "", finding.title));
    if (finding.mark.detail) block.append(make("p", "", finding.mark.detail));
    for (const step of finding.steps ?? []) {
      const code = step.code?.map((line) => make("code", "", line)) ?? [];
      block.append(make("div", "", step.text, ...code, step.remark && make("p", "faint", step.remark)));
    }
    reveal("findings").append(block);
  }
}

function showGrid(grid) {
  const title = (mark, scope) => {
    const [first, ...features] = scope === "col" ? mark.text.split(/:(?=sramecc|xnack)/) : [mark.text];
    const lines = [...features, mark.detail].filter(Boolean).map((line) => make("small", "", line));
    return Object.assign(make("th", "", first, ...lines), { scope });
  };
  const cell = (row, mark, column) => {
    if (!mark.text) return make("td", "faint", "–");
    if (!mark.detail) return make("td", "", badge(mark));
    const button = badge(mark, "button");
    button.title = visible(mark.detail);
    button.addEventListener("focus", () => {
      byId("grid-detail").textContent = visible(`${row.part.text} on ${grid.columns[column].text}: ${mark.detail}`);
    });
    button.addEventListener("click", () => button.focus());
    button.tabIndex = -1; // the arrow keys move among the cells, so that Tab can pass the grid
    return make("td", "", button);
  };
  const body = make("tbody");
  for (const row of grid.rows ?? []) {
    body.append(make("tr", "", title(row.part, "row"), ...row.cells.map((mark, column) => cell(row, mark, column))));
  }
  const head = make("thead", "", make("tr", "", make("td"), ...(grid.columns ?? []).map((mark) => title(mark, "col"))));
  byId("grid-title").textContent = grid.title;
  reveal("grid").querySelector("table").append(head, body);

  const buttons = [...body.querySelectorAll("button")];
  byId("grid").addEventListener("keydown", (event) => {
    const at = buttons.indexOf(document.activeElement);
    const below = (button) => at < 0 || button.parentNode.cellIndex === buttons[at].parentNode.cellIndex;
    const next = {
      ArrowRight: () => buttons[at + 1],
      ArrowLeft: () => buttons[at - 1],
      ArrowDown: () => buttons.slice(at + 1).find(below),
      ArrowUp: () => buttons.slice(0, Math.max(at, 0)).findLast(below),
    }[event.key]?.();
    if (next) {
      event.preventDefault();
      next.focus();
    }
  });
}

function showBars(bars) {
  const longest = bars.reduce((most, bar) => Math.max(most, bar.bytes, bar.old_bytes ?? 0), 1);
  const draw = (bytes, className) => {
    const element = make("div", className);
    element.style.width = `${(100 * bytes) / longest}%`;
    return element;
  };
  const list = reveal("bars").querySelector(".bars");
  for (const bar of bars) {
    const track = make("div", "", "old_bytes" in bar && draw(bar.old_bytes, "bar old"), draw(bar.bytes, "bar"));
    list.append(make("span", "", bar.label), track, make("span", bar.value.tone, bar.value.text));
  }
  if ("old_bytes" in bars[0]) list.append(make("span", "legend faint", "The thin bar is the old build."));
}

byId("command").textContent = report.command;
byId("subject").textContent = visible(report.subject);
byId("summary").replaceChildren(make("span", "", report.verdict && badge(report.verdict), report.summary));
showThemeButton();
for (const problem of report.problems ?? []) {
  reveal("problems").querySelector("ul").append(make("li", "", `${problem.path}: ${problem.message}`));
}
for (const figure of report.figures ?? []) {
  const value = make("dd", figure.value ? figure.tone : "", number(figure.value));
  reveal("figures").append(make("div", "", make("dt", "faint", figure.label), value));
}
for (const note of report.notes ?? []) byId("notes").append(make("p", "", note));
showFindings(report.findings ?? []);
if (report.grid) showGrid(report.grid);
if (report.bars) showBars(report.bars);
