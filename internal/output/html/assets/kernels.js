// The table of kernels. It can have a million rows, so only the lines in view exist, and scrolling redraws them.
// A row is an index into the data. A position is an index into the rows that pass the filters.

class KernelTable {
  static maxLines = 12;
  static lineHeight = 28; // --row in the style sheet
  static maxScrollHeight = 8e6; // browsers truncate taller elements
  static minNameWidth = 160;

  constructor(data) {
    this.data = data;
    for (const name of data.names) name.demangled ??= name.symbol;
    this.columns = kernelColumns(data);
    this.allRows = Uint32Array.from(data.name.keys()); // in the order of the last sort
    this.rows = this.allRows; // those that pass the filters
    this.top = 0; // the position in the first line
    this.selected = 0; // the position of the selected row
    this.lineCount = Math.min(KernelTable.maxLines, this.allRows.length);

    const table = reveal("kernels").querySelector("table");
    this.createHeader(table);
    this.createLines(table);
    this.createTargetOptions();
    this.fitViewport(table);
    this.addListeners();
    this.filter();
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
      table.tHead.rows[0].append(column.header);
    }
    const minWidth = this.columns.reduce((sum, column) => sum + column.width, KernelTable.minNameWidth);
    table.style.minWidth = `${minWidth}px`;
  }

  createLines(table) {
    this.lines = Array.from({ length: this.lineCount }, (_, i) => {
      const line = element("tr", "", ...this.columns.map(() => element("td")));
      line.addEventListener("click", () => {
        if (this.top + i < this.rows.length) this.select(this.top + i);
      });
      return line;
    });
    table.tBodies[0].append(...this.lines);
  }

  createTargetOptions() {
    const withKernels = new Set(this.data.profiles.map((profile) => profile.target));
    for (const bar of report.bars) {
      if (withKernels.has(bar.label)) byId("target").add(new Option(bar.label));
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
    for (const id of ["search", "target", "spills"]) byId(id).addEventListener("input", () => this.filter());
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
    if (!moves[event.key]) return;
    event.preventDefault();
    this.select(this.selected + moves[event.key]);
  }

  maxTop() {
    return Math.max(this.rows.length - this.lineCount, 0);
  }

  scrollRange() {
    const viewport = byId("viewport");
    return viewport.scrollHeight - viewport.clientHeight;
  }

  // sort orders the rows by a column, or reverses the order if they are sorted by it already.
  sort(column) {
    this.direction = this.sortedBy === column ? -this.direction : column.direction;
    this.sortedBy?.header.removeAttribute("aria-sort");
    this.sortedBy = column;
    column.header.setAttribute("aria-sort", this.direction === ascending ? "ascending" : "descending");
    const keys = Float64Array.from(this.data.name, (_, row) => column.key(row) * this.direction);
    this.allRows.sort((a, b) => keys[a] - keys[b] || a - b);
    this.filter();
  }

  // filter applies the controls above the table, and selects the first row that passes.
  filter() {
    const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    this.rows = this.rowsWithMatchingProfile();
    for (const word of words) this.rows = this.rowsContaining(word);

    const scrollHeight = Math.min(this.maxTop() * KernelTable.lineHeight, KernelTable.maxScrollHeight);
    byId("spacer").style.height = `${scrollHeight}px`;
    byId("table").setAttribute("aria-rowcount", this.rows.length + 1);
    setText("count", this.describeCount());
    this.top = 0;
    this.select(0);
  }

  rowsWithMatchingProfile() {
    const target = byId("target").value;
    const onlySpills = byId("spills").checked;
    const matches = this.data.profiles.map((profile) => {
      if (target && profile.target !== target) return false;
      return !onlySpills || profile.vgpr_spills > 0 || profile.sgpr_spills > 0;
    });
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
    cell.textContent = escapeInvisible(column.text(row));
    cell.className = [column.className, column.tone?.(row), share && "meter"].filter(Boolean).join(" ");
    if (share) cell.style.setProperty("--share", `${100 * share}%`);
    if (column.className !== "number") cell.title = cell.textContent; // the text may not fit
  }
}

if (report.kernels) new KernelTable(report.kernels);
