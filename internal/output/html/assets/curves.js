// The selected kernel, and the curves of its occupancy.
// A curve is a step function: a list of [last x, waves per SIMD].

const limitNames = {
  vgprs: "VGPRs",
  sgprs: "SGPRs",
  lds: "LDS",
  block_size: "block size",
  reserved_vgprs: "reserved VGPRs",
};

const maxWorkGroupSize = 1024;

// chart is the size of a curve's picture and of its margins, in SVG units.
const chart = { width: 400, height: 170, left: 26, right: 18, top: 12, bottom: 22 };

function svgElement(tag, attributes, text = "") {
  const created = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) created.setAttribute(name, value);
  created.textContent = text;
  return created;
}

const stepAt = (steps, x) => steps.find(([last]) => x <= last);
const wavesAt = (steps, x) => stepAt(steps, x)?.[1] ?? 0;

// chartScale maps values up to maxX and maxWaves to the picture's coordinates.
function chartScale(maxX, maxWaves) {
  const plotWidth = chart.width - chart.left - chart.right;
  const plotHeight = chart.height - chart.top - chart.bottom;
  return {
    maxX,
    maxWaves,
    x: (value) => chart.left + (Math.min(value, maxX) / maxX) * plotWidth,
    y: (waves) => chart.height - chart.bottom - (waves / maxWaves) * plotHeight,
    valueAt: (x) => ((x - chart.left) / plotWidth) * maxX,
  };
}

function drawAxes(svg, scale, formatTick) {
  const wavesPerRule = scale.maxWaves > 10 ? 4 : 2;
  for (let waves = 0; waves <= scale.maxWaves; waves += wavesPerRule) {
    const y = scale.y(waves);
    svg.append(svgElement("line", { class: "rule", x1: chart.left, x2: chart.width - chart.right, y1: y, y2: y }));
    svg.append(svgElement("text", { x: chart.left - 7, y: y + 4, "text-anchor": "end" }, waves));
  }
  for (let value = 0; value <= scale.maxX; value += scale.maxX / 4) {
    const position = { x: scale.x(value), y: chart.height - 5, "text-anchor": "middle" };
    svg.append(svgElement("text", position, formatTick(value)));
  }
}

// drawLimit fades the part of the curve that the kernel does not allow, and says so if there is room.
function drawLimit(svg, scale, limit) {
  const x = scale.x(limit);
  const right = chart.width - chart.right;
  svg.append(svgElement("rect", { class: "barred", x, y: 0, width: right + 2 - x, height: scale.y(0) + 2 }));
  if (limit <= scale.maxX * 0.6) {
    const position = { x: right - 4, y: scale.y(0) - 5, "text-anchor": "end" };
    svg.append(svgElement("text", position, "larger than the kernel allows"));
  }
}

// drawCurve returns a figure of a curve. The kernel stands at x, and may not go beyond limit.
function drawCurve({ title, unit, steps, maxWaves, x, waves, limit = Infinity, formatTick = formatNumber }) {
  waves ??= wavesAt(steps, x);
  const scale = chartScale(steps.at(-1)[0], maxWaves);
  const describe = (value, count) => `${formatNumber(value)} ${unit}: ${count} ${count === 1 ? "wave" : "waves"}`;
  const describeStep = ([last, count]) => `up to ${describe(last, count)}`;

  const svg = svgElement("svg", {
    viewBox: `0 0 ${chart.width} ${chart.height}`,
    role: "img",
    "aria-label": `${title}; ${steps.map(describeStep).join("; ")}`,
  });
  const segments = steps.map(([last, count]) => `V${scale.y(count)}H${scale.x(last)}`);
  const outline = `M${chart.left},${scale.y(steps[0][1])}${segments.join("")}`;
  svg.append(svgElement("path", { class: "area", d: `${outline}V${scale.y(0)}H${chart.left}Z` }));
  drawAxes(svg, scale, formatTick);
  svg.append(svgElement("path", { class: "steps", d: outline }));
  if (limit < scale.maxX) drawLimit(svg, scale, limit);
  const [cx, cy] = [scale.x(x), scale.y(waves)];
  svg.append(svgElement("line", { class: "guide", x1: cx, x2: cx, y1: scale.y(0), y2: cy }));
  svg.append(svgElement("circle", { class: "here", cx, cy, r: 5 }));

  const readout = element("span", "faint", describe(x, waves));
  svg.addEventListener("pointermove", (event) => {
    const pointerX = (event.clientX - svg.getBoundingClientRect().left) * (chart.width / svg.clientWidth);
    readout.textContent = describeStep(stepAt(steps, scale.valueAt(pointerX)) ?? steps.at(-1));
  });
  svg.addEventListener("pointerleave", () => {
    readout.textContent = describe(x, waves);
  });
  return element("figure", "", element("figcaption", "", title, readout), svg);
}

function drawCurves(profile, curves) {
  const [byVGPRs, byLDS, byBlock] = profile.curves.map((index) => curves[index]);
  const maxWaves = profile.most_waves;
  const waves = profile.waves_per_simd;
  // Where the registers in use do not explain the occupancy, those that the descriptor reserves do.
  const explainedByUse = wavesAt(byVGPRs, profile.vgprs) <= waves;
  const vgprs = explainedByUse ? profile.vgprs : profile.reserved_vgprs;
  const maxBlock = profile.max_block || maxWorkGroupSize;
  const formatTick = (bytes) => (bytes ? `${bytes / 1024}K` : "0");
  return [
    drawCurve({ title: "By registers", unit: "VGPRs", steps: byVGPRs, x: vgprs, waves, maxWaves }),
    drawCurve({ title: "By LDS", unit: "bytes", steps: byLDS, x: profile.lds_bytes, waves, maxWaves, formatTick }),
    drawCurve({
      title: "By block size, in whole blocks",
      unit: "work-items",
      steps: byBlock,
      x: profile.launch?.block ?? maxBlock,
      waves: profile.launch?.waves_per_simd,
      maxWaves,
      limit: maxBlock,
    }),
  ];
}

function describeOccupancy(profile) {
  if (!("vgprs" in profile)) return "Registers for SPIR-V are allocated at load time, so occupancy is not known.";
  if (!profile.curves) return "The occupancy rule of this processor is not known.";
  const sentence = (occupancy) => {
    const waves = `${occupancy.waves_per_simd} of ${profile.most_waves} waves per SIMD`;
    const limit = limitNames[occupancy.limited_by];
    return limit ? `${waves}, limited by ${limit}.` : `${waves}.`;
  };
  const sentences = [sentence(profile)];
  if (profile.limited_by === "reserved_vgprs") {
    sentences.push(`The kernel reserves ${profile.reserved_vgprs} VGPRs (as with amdgpu_waves_per_eu).`);
  }
  const launch = profile.launch;
  if (launch?.refusal) {
    sentences.push(`Cannot launch: ${launch.refusal}.`);
  } else if (launch) {
    sentences.push(`With a block of ${launch.block}: ${sentence(launch)}`);
  }
  return sentences.join(" ");
}

function describeSpills(profile) {
  const count = (spills, kind) => spills > 0 && `${formatNumber(spills)} ${kind}${spills === 1 ? "" : "s"}`;
  const counts = [count(profile.vgpr_spills, "VGPR"), count(profile.sgpr_spills, "SGPR")].filter(Boolean);
  return counts.length ? `It spills ${counts.join(" and ")}.` : "";
}

// describeFormerSelf says what else than its figures a kernel of a comparison had in the old build.
function describeFormerSelf(data, row) {
  const old = data.profiles[data.old?.[row]];
  if (!old) return [];
  const lines = [];
  if (data.old_name[row] !== data.name[row]) {
    const [before, after] = [data.names[data.old_name[row]], data.names[data.name[row]]];
    lines.push(`Its old name: ${before.demangled === after.demangled ? before.symbol : before.demangled}`);
  }
  if (old.target !== data.profiles[data.profile[row]].target) lines.push(`Its old target: ${old.target}`);
  return lines;
}

// showKernel shows one row of the table in detail.
function showKernel(data, row) {
  const name = data.names[data.name[row]];
  const profile = data.profiles[data.profile[row]];
  const where = [profile.target, data.paths[data.path[row]]];
  setText("chosen-symbol", name.symbol === name.demangled ? "" : name.symbol);
  setText("chosen-name", name.demangled);
  setText("chosen-where", where.join(" · "));
  const advice = `${describeSpills(profile)} ${profile.advice ?? ""}`.trim();
  const facts = [...describeFormerSelf(data, row), describeOccupancy(profile), advice].filter(Boolean);
  byId("chosen-facts").replaceChildren(...facts.map((fact) => element("p", "", fact)));
  if (profile.attribute) byId("chosen-facts").append(commandElement(profile.attribute));
  byId("curves").replaceChildren(...(profile.curves ? drawCurves(profile, data.curves) : []));
}
