// The table of kernels. It can have a million rows, so only the lines in view exist, and scrolling redraws them.
// A row is an index into the data. A position is an index into the rows that pass the filters.

class KernelTable {
  static maxScrollHeight = 8e6; // browsers truncate taller elements
  static controls = ["search", "target", "kind"];
  // kinds has a test of a profile for each option of the last control.
  static kinds = {
    "": () => true,
    spills: (profile) => profile.vgpr_spills > 0 || profile.sgpr_spills > 0,
    vgpr: (profile) => profile.vgpr_spills > 0,
    sgpr: (profile) => profile.sgpr_spills > 0,
    scratch: (profile) => profile.scratch_bytes > 0 || profile.dynamic_stack,
    refused: (profile) => profile.launch?.refusal,
  };

  constructor(data) {
    this.data = data;
    for (const name of data.names) {
      name.demangled ??= name.symbol;
      name.short ??= name.demangled;
    }
    this.layout = nameLayout(data);
    this.columns = kernelColumns(data);
    this.allRows = Uint32Array.from(data.name.keys()); // in the order of the last sort
    this.rows = this.allRows; // those that pass the filters
    this.top = 0; // the position in the first line
    this.selected = 0; // the position of the selected row
    this.lineCount = Math.min(this.layout.rows, this.allRows.length);

    const table = reveal("kernels").querySelector("table");
    this.createHeader(table);
    this.createLines(table);
    this.createOptions();
    this.createLegend();
    this.fitViewport(table);
    this.addListeners();
    this.restore(history.state);
  }

  createHeader(table) {
    for (const column of this.columns) {
      const col = element("col");
      if (column.width) col.style.width = `${column.width}px`;
      table.querySelector("colgroup").append(col);
      const button = element("button", "", column.title);
      button.addEventListener("click", () => this.sort(column));
      column.header = element("th", column.className === "number" ? "number" : "", button);
      column.header.scope = "col";
      column.header.title = columnMeanings[column.title] ?? "";
      table.tHead.rows[0].append(column.header);
    }
    const minWidth = this.columns.reduce((sum, column) => sum + column.width, this.layout.width);
    table.style.minWidth = `${minWidth}px`;
    table.style.setProperty("--row", `${this.layout.rowHeight}px`);
    table.style.setProperty("--name-lines", this.layout.lines);
  }

  createLines(table) {
    this.lines = Array.from({ length: this.lineCount }, (_, i) => {
      const line = element("tr", "", ...this.columns.map(() => element("td")));
      line.addEventListener("click", () => {
        if (this.top + i >= this.rows.length) return;
        this.select(this.top + i);
        this.revealDetails();
      });
      return line;
    });
    table.tBodies[0].append(...this.lines);
  }

  createOptions() {
    for (const target of this.data.targets) byId("target").add(new Option(target));
    if (!this.data.profiles.some((profile) => profile.launch)) byId("kind").querySelector("[value=refused]").remove();
  }

  createLegend() {
    for (const { title } of this.columns) {
      const meaning = columnMeanings[title];
      if (meaning) byId("legend").querySelector("dl").append(element("dt", "", title), element("dd", "", meaning));
    }
  }

  fitViewport(table) {
    const viewport = byId("viewport");
    const fit = () => {
      // The border and, in a narrow window, a scroll bar take their share of the height.
      const frame = viewport.offsetHeight - viewport.clientHeight;
      viewport.style.height = `${table.offsetHeight + frame}px`;
    };
    addEventListener("resize", fit);
    fit();
  }

  addListeners() {
    for (const id of KernelTable.controls) byId(id).addEventListener("input", () => this.filter());
    for (const button of document.querySelectorAll("[data-shows]")) {
      button.addEventListener("click", () => this.showOnly(button.dataset.shows));
    }
    // A browser may still set or clear the controls after this script has run, as it does after Back.
    addEventListener("pageshow", () => setTimeout(() => this.restoreControls()));
    byId("viewport").addEventListener("scroll", () => this.onScroll());
    byId("table").addEventListener("keydown", (event) => this.onKey(event));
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

  // state is what the reader has chosen. The history keeps it, for Back and Reload.
  state() {
    return {
      values: this.values,
      sort: this.sortedBy && { title: this.sortedBy.title, direction: this.direction },
      selected: this.selected,
    };
  }

  // save waits a moment, as browsers refuse a page that changes its history too often.
  save() {
    this.saving ??= setTimeout(() => {
      this.saving = undefined;
      history.replaceState(this.state(), "");
    }, 50);
  }

  restore(state) {
    this.values = state?.values ?? ["", "", ""];
    this.restoreControls();
    const column = this.columns.find(({ title }) => title === state?.sort?.title);
    if (column) this.sort(column, state.sort.direction);
    else this.filter();
    this.select(state?.selected ?? 0);
  }

  // restoreControls makes the controls show the filters that the table has.
  restoreControls() {
    KernelTable.controls.forEach((id, i) => {
      const control = byId(id);
      if (control.value !== this.values[i]) control.value = this.values[i];
      if (control.selectedIndex < 0) control.selectedIndex = 0; // the file was written again, without that option
    });
  }

  // showOnly lists the kernels that a counter counts.
  showOnly(kind) {
    this.values = ["", "", kind];
    this.restoreControls();
    this.filter();
    byId("table").focus({ preventScroll: true });
    scrollBy(0, byId("kernels").getBoundingClientRect().top);
  }

  // revealDetails scrolls the page to the selected kernel's details. It keeps the row in view if there is room.
  revealDetails() {
    const margin = 8;
    const below = (id) => byId(id).getBoundingClientRect().bottom + margin - innerHeight;
    const roomAbove = this.lines[this.selected - this.top].getBoundingClientRect().top - margin;
    const nameAbove = byId("chosen-name").getBoundingClientRect().top - margin;
    const needed = Math.min(below("chosen-facts"), nameAbove);
    const distance = Math.max(Math.min(below("chosen"), roomAbove), needed);
    if (distance > 0) scrollBy(0, distance);
  }

  onScroll() {
    const { scrollTop } = byId("viewport");
    if (scrollTop === this.ownScrollTop) return; // select has scrolled, and rounding must not move the lines
    this.ownScrollTop = undefined;
    this.top = Math.round((scrollTop / (this.scrollRange() || 1)) * this.maxTop());
    this.draw();
  }

  onKey(event) {
    const page = this.lineCount;
    const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity };
    if (!moves[event.key] || this.rows.length === 0) return;
    event.preventDefault();
    this.select(this.selected + moves[event.key]);
    this.revealDetails();
    const hiddenAbove = this.lines[this.selected - this.top].getBoundingClientRect().top;
    if (hiddenAbove < 0) scrollBy(0, hiddenAbove); // the next key moves from this row
  }

  maxTop() {
    return Math.max(this.rows.length - this.lineCount, 0);
  }

  scrollRange() {
    const viewport = byId("viewport");
    return viewport.scrollHeight - viewport.clientHeight;
  }

  // sort orders the rows by a column, or reverses the order if they are sorted by it already.
  sort(column, direction = this.sortedBy === column ? -this.direction : column.direction) {
    this.direction = direction;
    this.sortedBy?.header.removeAttribute("aria-sort");
    this.sortedBy = column;
    column.header.setAttribute("aria-sort", this.direction === ascending ? "ascending" : "descending");
    const keys = Float64Array.from(this.data.name, (_, row) => column.key(row) * this.direction);
    this.allRows.sort((a, b) => keys[a] - keys[b] || a - b);
    this.filter();
  }

  // filter applies the controls above the table, and selects the first row that passes.
  filter() {
    this.values = KernelTable.controls.map((id) => byId(id).value);
    const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    this.rows = this.rowsWithMatchingProfile();
    for (const word of words) this.rows = this.rowsContaining(word);

    const scrollHeight = Math.min(this.maxTop() * this.layout.rowHeight, KernelTable.maxScrollHeight);
    byId("spacer").style.height = `${scrollHeight}px`;
    byId("table").setAttribute("aria-rowcount", this.rows.length + 1);
    setText("count", this.describeCount());
    this.top = 0;
    this.select(0);
  }

  rowsWithMatchingProfile() {
    const target = byId("target").value;
    const isOfKind = KernelTable.kinds[byId("kind").value];
    const matches = this.data.profiles.map((profile) => (!target || profile.target === target) && isOfKind(profile));
    return this.allRows.filter((row) => matches[this.data.profile[row]]);
  }

  // rowsContaining returns those of the current rows that have a word in their name or their file's.
  rowsContaining(word) {
    const { data } = this;
    this.searchTexts ??= data.names.map((name) => `${name.demangled}\n${name.symbol}`.toLowerCase());
    const inName = this.searchTexts.map((text) => text.includes(word));
    const inPath = data.paths.map((path) => data.paths.length > 1 && path.toLowerCase().includes(word));
    return this.rows.filter((row) => inName[data.name[row]] || inPath[data.path[row]]);
  }

  describeCount() {
    const total = formatNumber(this.allRows.length);
    if (this.rows.length < this.allRows.length) return `${formatNumber(this.rows.length)} of ${total}`;
    return this.sortedBy ? total : `${total}, worst first`;
  }

  // select scrolls a position into view, and shows its kernel below the table.
  select(position) {
    this.selected = Math.max(Math.min(position, this.rows.length - 1), 0);
    this.top = Math.min(Math.max(this.top, this.selected - this.lineCount + 1), this.selected);
    const viewport = byId("viewport");
    viewport.scrollTop = (this.top / (this.maxTop() || 1)) * this.scrollRange();
    this.ownScrollTop = viewport.scrollTop;
    this.draw();
    const row = this.rows[this.selected];
    byId("chosen").hidden = row === undefined;
    if (row !== undefined) showKernel(this.data, row);
    this.save();
  }

  draw() {
    const firstRowIndex = 2; // ARIA counts from 1, and the header comes first
    this.lines.forEach((line, i) => {
      const position = this.top + i;
      const row = this.rows[position];
      line.id = `row-${position}`;
      line.style.visibility = row === undefined ? "hidden" : "";
      line.setAttribute("aria-rowindex", position + firstRowIndex);
      line.setAttribute("aria-selected", position === this.selected);
      this.columns.forEach((column, j) => this.drawCell(line.cells[j], column, row));
    });
    byId("table").setAttribute("aria-activedescendant", `row-${this.selected}`);
  }

  drawCell(cell, column, row) {
    if (row === undefined) {
      cell.textContent = "";
      return;
    }
    const share = column.share?.(row);
    cell.replaceChildren(element("div", "", column.text(row)));
    cell.className = [column.className, column.tone?.(row), share && "meter"].filter(Boolean).join(" ");
    if (share) cell.style.setProperty("--share", `${100 * share}%`);
    if (column.className !== "number") cell.title = escapeInvisible((column.wholeText ?? column.text)(row));
  }
}

new KernelTable(report.kernels);
