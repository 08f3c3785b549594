// The columns of the table of kernels. A row is an index into the columns of the data.
//
// A column has:
//   title, className
//   width       in pixels, or 0 to take what the others leave
//   text(row)   the cell's text
//   wholeText(row)  optional: what that text shortens
//   key(row)    the number to sort by
//   direction   the direction of the first sort, which puts the worst on top
//   tone(row)   optional: the cell's colour
//   share(row)  optional: a fraction to draw as a meter

const ascending = 1;
const descending = -1;

const columnMeanings = {
  VGPRs: "Vector registers of one work-item, AGPRs included",
  AGPRs: "Accumulation registers, on CDNA",
  SGPRs: "Scalar registers of one wave",
  LDS: "Bytes of local data share (shared memory) for each block",
  Scratch: "Bytes of private memory for each work-item; + means more at run time",
  "VGPR spills": "Vector registers that did not fit, and go to memory, which is slow",
  "SGPR spills": "Scalar registers that did not fit. Most go to VGPRs, which costs less",
  Wave: "Work-items in a wave (wavefront)",
  Block: "The largest block (work-group) that the kernel allows, or its fixed shape",
  Waves: "Occupancy: the waves that fit on one SIMD unit at once",
  Limit: "The resource that limits occupancy",
  Launch: "The occupancy with the block that --block gave, or why it cannot launch",
};

// textColumn shows format(values[indexes[row]]), and sorts alphabetically.
function textColumn(title, width, values, indexes, format) {
  let ranks; // computed on the first sort
  const computeRanks = () => {
    const texts = values.map(format);
    const sorted = [...new Set(texts)].sort();
    const rankOf = new Map(sorted.map((text, rank) => [text, rank]));
    return texts.map((text) => rankOf.get(text));
  };
  return {
    title,
    width,
    direction: ascending,
    text: (row) => format(values[indexes[row]]),
    key: (row) => {
      ranks ??= computeRanks();
      return ranks[indexes[row]];
    },
  };
}

// numberColumn shows a field of each row's profile. A value other than 0 has the given tone.
// With showsChange, a comparison shows "old → new", in the tone of the change.
function numberColumn(data, title, width, field, options = {}) {
  const { tone, showsChange, direction = descending, format = (profile) => formatNumber(profile[field]) } = options;
  const newOf = (row) => data.profiles[data.profile[row]];
  const oldOf = (row) => data.profiles[data.old?.[row]];
  const valueText = (profile) => (field in profile ? format(profile) : "–");
  const changed = (row) => showsChange && oldOf(row) && valueText(oldOf(row)) !== valueText(newOf(row));
  const text = (row) => (changed(row) ? `${valueText(oldOf(row))} → ` : "") + valueText(newOf(row));

  if (showsChange && data.old) {
    const [padding, digitWidth] = [20, 8.4];
    const longest = data.old.reduce((max, _, row) => Math.max(max, text(row).length), 0);
    width = Math.max(width, padding + digitWidth * longest);
  }
  const sortsLast = direction * 2 ** 32;
  return {
    title,
    width,
    direction,
    text,
    className: "number",
    key: (row) => newOf(row)[field] ?? sortsLast,
    tone: (row) => {
      if (changed(row)) {
        const gotWorse = (newOf(row)[field] - oldOf(row)[field]) * direction < 0;
        return gotWorse ? "bad" : "good";
      }
      return newOf(row)[field] && !oldOf(row) ? tone : "";
    },
  };
}

function changeColumn(data) {
  const width = 24 + 8.4 * Math.max(6, ...data.changes.map((badge) => badge.text.length));
  const column = textColumn("Change", width, data.changes, data.change, (badge) => badge.text);
  column.tone = (row) => data.changes[data.change[row]].tone;
  return column;
}

// renamedMark points to the old name, which is among the details.
const renamedMark = "(renamed) ";

// nameLayout gives the names as many lines as they need, since what tells them apart is often at the end.
function nameLayout(data) {
  const [letterWidth, padding, lettersInLine, maxLines] = [7.3, 18, 44, 3];
  const hasRenamed = data.old_name?.some((name, row) => name !== data.name[row]);
  const longestName = data.names.reduce((max, name) => Math.max(max, name.short.length), 0);
  const longest = Math.min(longestName, 200) + (hasRenamed ? renamedMark.length : 0);
  const lines = Math.min(Math.ceil(longest / lettersInLine), maxLines) || 1;
  return {
    lines,
    width: Math.max(160, padding + letterWidth * Math.ceil(longest / lines)),
    rowHeight: [28, 38, 52][lines - 1],
    rows: [12, 10, 8][lines - 1],
  };
}

function nameColumn(data) {
  const column = textColumn("Kernel", 0, data.names, data.name, (name) => name.demangled.replace(/^void /, ""));
  column.wholeText = column.text;
  const isRenamed = (row) => data.old_name && data.old_name[row] !== data.name[row];
  column.text = (row) => (isRenamed(row) ? renamedMark : "") + data.names[data.name[row]].short;
  column.className = "name";
  return column;
}

// shortFileName returns a path's last element. Many directories of kernels are
// named "library", so that name comes with the directory above it.
function shortFileName(path) {
  const elements = path.split(/[/\\!]/);
  return elements.slice(path.endsWith("library") ? -2 : -1).join("/");
}

// targetColumn sorts by processor and not alphabetically.
function targetColumn(data) {
  const [padding, letterWidth, minLetters, maxLetters] = [24, 7.6, 7, 24];
  const longest = data.profiles.reduce((max, profile) => Math.max(max, profile.target.length), minLetters);
  const width = padding + letterWidth * Math.min(longest, maxLetters);
  const column = textColumn("Target", width, data.profiles, data.profile, (profile) => profile.target);
  const ranks = data.profiles.map((profile) => data.targets.indexOf(profile.target));
  column.key = (row) => ranks[data.profile[row]];
  return column;
}

function wavesColumn(data) {
  const options = { direction: ascending, showsChange: true };
  if (data.old) return numberColumn(data, "Waves", 64, "waves_per_simd", options);
  const format = (profile) => `${profile.waves_per_simd}/${profile.most_waves}`;
  const column = numberColumn(data, "Waves", 104, "waves_per_simd", { ...options, format });
  column.share = (row) => {
    const profile = data.profiles[data.profile[row]];
    return profile.waves_per_simd / profile.most_waves;
  };
  return column;
}

// launchColumn has the occupancy with the block that was given. Kernels that cannot launch sort first.
function launchColumn(data) {
  const launchOf = (row) => data.profiles[data.profile[row]].launch;
  return {
    title: "Launch",
    width: 110,
    direction: ascending,
    className: "number",
    text: (row) => (launchOf(row)?.refusal ? "cannot launch" : String(launchOf(row)?.waves_per_simd ?? "–")),
    key: (row) => (launchOf(row)?.refusal ? -1 : (launchOf(row)?.waves_per_simd ?? 2 ** 32)),
    tone: (row) => launchOf(row)?.refusal && "bad",
  };
}

function kernelColumns(data) {
  const isComparison = Boolean(data.old);
  const hasAGPRs = data.profiles.some((profile) => profile.agprs);
  const formatScratch = (profile) => formatNumber(profile.scratch_bytes) + (profile.dynamic_stack ? "+" : "");
  const formatBlock = (profile) => profile.required?.join("×") ?? String(profile.max_block || "–");
  const formatLimit = (profile) => limitNames[profile.limited_by] ?? "–";
  return [
    isComparison && changeColumn(data),
    nameColumn(data),
    targetColumn(data),
    data.profiles.some((profile) => profile.launch) && launchColumn(data),
    numberColumn(data, "VGPRs", 64, "vgprs", { showsChange: true }),
    hasAGPRs && numberColumn(data, "AGPRs", 64, "agprs"),
    numberColumn(data, "SGPRs", 64, "sgprs"),
    numberColumn(data, "LDS", 70, "lds_bytes", { showsChange: true }),
    numberColumn(data, "Scratch", 72, "scratch_bytes", { tone: "caution", showsChange: true, format: formatScratch }),
    numberColumn(data, "VGPR spills", 60, "vgpr_spills", { tone: "bad", showsChange: true }),
    numberColumn(data, "SGPR spills", 60, "sgpr_spills", { tone: "caution", showsChange: true }),
    !isComparison && numberColumn(data, "Wave", 56, "wave_size"),
    !isComparison && numberColumn(data, "Block", 70, "max_block", { format: formatBlock }),
    wavesColumn(data),
    textColumn("Limit", 88, data.profiles, data.profile, formatLimit),
    data.paths.length > 1 && textColumn("File", 130, data.paths, data.path, shortFileName),
  ].filter(Boolean);
}
