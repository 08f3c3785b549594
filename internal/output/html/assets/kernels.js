
// The table of kernels. Only the rows in view exist, and scrolling fills them anew.

// kernelColumns describes the columns. A row is a place in the data's lists; key gives the
// number to sort it by, and first is the direction that puts the worst on top.
function kernelColumns(data) {
  const profileOf = (row) => data.profiles[data.profile[row]];
  const oldOf = (row) => data.profiles[data.old?.[row]];
  const rankOf = (texts) => {
    let ranks;
    return (place) => {
      if (!ranks) {
        const order = new Map([...new Set(texts())].sort().map((text, rank) => [text, rank]));
        ranks = texts().map((text) => order.get(text));
      }
      return ranks[place];
    };
  };
  const words = (title, width, list, places, text, className) => {
    const rank = rankOf(() => list.map(text));
    return { title, width, className, first: 1, text: (row) => text(list[places[row]]), key: (row) => rank(places[row]) };
  };
  const figure = (title, width, field, { tone, compared, format = (profile) => number(profile[field]), first = -1 } = {}) => {
    const cell = (profile) => (field in profile ? format(profile) : "–");
    const changed = (row) => compared && oldOf(row) && cell(oldOf(row)) !== cell(profileOf(row));
    const text = (row) => (changed(row) ? `${cell(oldOf(row))} → ` : "") + cell(profileOf(row));
    const longest = compared && data.old ? data.old.reduce((most, _, row) => Math.max(most, text(row).length), 0) : 0;
    return {
      title, first, text, className: "number", width: Math.max(width, 20 + 8.4 * longest),
      key: (row) => profileOf(row)[field] ?? first * 2 ** 32,
      tone: (row) => {
        if (changed(row)) return (profileOf(row)[field] - oldOf(row)[field]) * first < 0 ? "bad" : "good";
        return profileOf(row)[field] && !oldOf(row) ? tone : "";
      },
    };
  };
  const targetOrder = report.bars.map((bar) => bar.label);
  const targetRanks = data.profiles.map((profile) => targetOrder.indexOf(profile.target));
  const longestTarget = data.profiles.reduce((most, profile) => Math.max(most, profile.target.length), 7);
  const scratch = (profile) => number(profile.scratch_bytes) + (profile.dynamic_stack ? "+" : "");
  const block = (profile) => profile.required?.join("×") ?? String(profile.max_block || "–");
  const waves = figure("Waves", data.old ? 64 : 104, "waves_per_simd", {
    first: 1, compared: true, format: (profile) => profile.waves_per_simd + (data.old ? "" : `/${profile.most_waves}`),
  });
  if (!data.old) waves.share = (row) => profileOf(row).waves_per_simd / profileOf(row).most_waves;
  return [
    data.old && { ...words("Change", 76, data.changes, data.change, (mark) => mark.text), tone: (row) => data.changes[data.change[row]].tone },
    words("Kernel", 0, data.names, data.name, (name) => name.demangled.replace(/^void /, ""), "name"),
    data.paths.length > 1 && words("File", 130, data.paths, data.path, (path) => path.split(/[/\\!]/).slice(/library$/.test(path) ? -2 : -1).join("/")),
    { ...words("Target", 24 + 7.6 * Math.min(longestTarget, 24), data.profiles, data.profile, (p) => p.target), key: (row) => targetRanks[data.profile[row]] },
    figure("VGPRs", 64, "vgprs", { compared: true }),
    data.profiles.some((profile) => profile.agprs) && figure("AGPRs", 64, "agprs"),
    figure("SGPRs", 64, "sgprs"),
    figure("LDS", 70, "lds_bytes", { compared: true }),
    figure("Scratch", 72, "scratch_bytes", { tone: "caution", compared: true, format: scratch }),
    figure("V spills", 68, "vgpr_spills", { tone: "bad", compared: true }),
    figure("S spills", 68, "sgpr_spills", { tone: "caution", compared: true }),
    !data.old && figure("Wave", 56, "wave_size"),
    !data.old && figure("Block", 70, "max_block", { format: block }),
    waves,
    words("Limit", 88, data.profiles, data.profile, (profile) => limitNames[profile.limited_by] ?? "–"),
  ].filter(Boolean);
}

class KernelTable {
  static rowsInView = 12;
  static rowHeight = 28; // --row in the style sheet
  static tallest = 8e6; // browsers cut taller elements short

  constructor(data) {
    this.data = data;
    for (const name of data.names) name.demangled ??= name.symbol;
    this.columns = kernelColumns(data);
    this.order = Uint32Array.from(data.name.keys()); // every row, sorted
    this.rows = this.order; // those that pass the filters
    this.top = this.chosen = 0; // places in this.rows
    this.inView = Math.min(KernelTable.rowsInView, this.order.length);
    this.build();
    this.listen();
    this.filter();
  }

  build() {
    const table = reveal("kernels").querySelector("table");
    for (const column of this.columns) {
      const col = make("col");
      if (column.width) col.style.width = `${column.width}px`;
      table.querySelector("colgroup").append(col);
      const button = make("button", "", column.title);
      button.addEventListener("click", () => this.sort(column));
      column.header = Object.assign(make("th", column.className === "number" ? "number" : "", button), { scope: "col" });
      table.tHead.rows[0].append(column.header);
    }
    const leastForNames = 160; // their column takes what the others leave
    table.style.minWidth = `${this.columns.reduce((sum, column) => sum + column.width, leastForNames)}px`;
    this.lines = Array.from({ length: this.inView }, (_, i) => {
      const line = make("tr", "", ...this.columns.map(() => make("td")));
      line.addEventListener("click", () => this.top + i < this.rows.length && this.choose(this.top + i));
      return line;
    });
    table.tBodies[0].append(...this.lines);
    const present = new Set(this.data.profiles.map((profile) => profile.target));
    for (const { label } of report.bars.filter((bar) => present.has(bar.label))) byId("target").add(new Option(label));
    const viewport = byId("viewport");
    // Its border and, in a narrow window, a scroll bar take their share of the height.
    const fit = () => (viewport.style.height = `${table.offsetHeight + viewport.offsetHeight - viewport.clientHeight}px`);
    addEventListener("resize", fit);
    fit();
  }

  listen() {
    for (const id of ["search", "target", "spills"]) byId(id).addEventListener("input", () => this.filter());
    const viewport = byId("viewport");
    viewport.addEventListener("scroll", () => {
      if (viewport.scrollTop === this.scrolledTo) return;
      this.scrolledTo = undefined;
      this.top = Math.round((viewport.scrollTop / (viewport.scrollHeight - viewport.clientHeight || 1)) * this.lastTop());
      this.draw();
    });
    byId("table").addEventListener("keydown", (event) => {
      const move = { ArrowDown: 1, ArrowUp: -1, PageDown: this.inView, PageUp: -this.inView, End: Infinity, Home: -Infinity }[event.key];
      if (!move) return;
      event.preventDefault();
      this.choose(this.chosen + move);
    });
    byId("search").addEventListener("keydown", (event) => {
      if (event.key !== "ArrowDown" && event.key !== "Enter") return;
      event.preventDefault();
      byId("table").focus();
    });
    document.addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target === byId("search") || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      byId("search").focus();
    });
  }

  lastTop() {
    return Math.max(this.rows.length - this.inView, 0);
  }

  sort(column) {
    this.direction = this.sortedBy === column ? -this.direction : column.first;
    this.sortedBy?.header.removeAttribute("aria-sort");
    this.sortedBy = column;
    column.header.setAttribute("aria-sort", this.direction > 0 ? "ascending" : "descending");
    const keys = Float64Array.from(this.data.name, (_, row) => column.key(row) * this.direction);
    this.order.sort((a, b) => keys[a] - keys[b] || a - b);
    this.filter();
  }

  // filter keeps the rows that have every typed word in their name or their file's.
  filter() {
    const { data } = this;
    const target = byId("target").value;
    const profileFits = data.profiles.map(
      (p) => (!target || p.target === target) && (!byId("spills").checked || p.vgpr_spills > 0 || p.sgpr_spills > 0),
    );
    let rows = this.order.filter((row) => profileFits[data.profile[row]]);
    for (const word of byId("search").value.toLowerCase().split(/\s+/).filter(Boolean)) {
      this.searchable ??= data.names.map((name) => `${name.demangled}\n${name.symbol}`.toLowerCase());
      const inName = this.searchable.map((text) => text.includes(word));
      const inPath = data.paths.map((path) => data.paths.length > 1 && path.toLowerCase().includes(word));
      rows = rows.filter((row) => inName[data.name[row]] || inPath[data.path[row]]);
    }
    this.rows = rows;
    const all = number(this.order.length);
    byId("count").textContent = rows.length < this.order.length ? `${number(rows.length)} of ${all}` : all + (this.sortedBy ? "" : ", worst first");
    byId("table").setAttribute("aria-rowcount", rows.length + 1);
    byId("spacer").style.height = `${Math.min(this.lastTop() * KernelTable.rowHeight, KernelTable.tallest)}px`;
    this.top = 0;
    this.choose(0);
  }

  choose(place) {
    const { data } = this;
    this.chosen = Math.max(Math.min(place, this.rows.length - 1), 0);
    this.top = Math.min(Math.max(this.top, this.chosen - this.inView + 1), this.chosen);
    const viewport = byId("viewport");
    viewport.scrollTop = (this.top / (this.lastTop() || 1)) * (viewport.scrollHeight - viewport.clientHeight);
    this.scrolledTo = viewport.scrollTop;
    this.draw();
    const row = this.rows[this.chosen];
    byId("chosen").hidden = row === undefined;
    if (row !== undefined) showChosen(data.names[data.name[row]], data.paths[data.path[row]], data.profiles[data.profile[row]], data.curves);
  }

  draw() {
    this.lines.forEach((line, i) => {
      const place = this.top + i;
      const row = this.rows[place];
      line.id = `row-${place}`;
      line.style.visibility = row === undefined ? "hidden" : "";
      line.setAttribute("aria-rowindex", place + 2);
      line.setAttribute("aria-selected", place === this.chosen);
      this.columns.forEach((column, j) => {
        const cell = line.cells[j];
        cell.textContent = row === undefined ? "" : visible(column.text(row));
        if (row === undefined) return;
        const share = column.share?.(row);
        cell.className = [column.className, column.tone?.(row), share && "meter"].filter(Boolean).join(" ");
        if (share) cell.style.setProperty("--share", `${100 * share}%`);
        if (column.className !== "number") cell.title = cell.textContent;
      });
    });
    byId("table").setAttribute("aria-activedescendant", `row-${this.chosen}`);
  }
}

if (report.kernels) new KernelTable(report.kernels);
