// The top and the foot of the page: the summary, the counters, the problems and the notes.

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

// A counter of kernels that the table can list is a button, which the table's script brings to life.
function showCounters(counters) {
  for (const counter of counters) {
    const isButton = counter.shows && counter.value > 0;
    const value = element(isButton ? "button" : "span", counter.value ? counter.tone : "", formatNumber(counter.value));
    if (isButton) {
      value.dataset.shows = counter.shows;
      value.ariaLabel = `List the ${formatNumber(counter.value)} ${counter.label}`;
    }
    reveal("figures").append(element("div", "", element("dt", "faint", counter.label), element("dd", "", value)));
  }
}

setText("command", report.command);
setText("subject", report.subject);
const verdictBadge = report.verdict && badgeElement(report.verdict);
byId("summary").replaceChildren(element("span", "", verdictBadge, " ", report.summary));
showThemeButton();
showProblems(report.problems ?? []);
showCounters(report.figures ?? []);
for (const note of report.notes ?? []) byId("notes").append(element("p", "", note));
