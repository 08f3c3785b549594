
// The chosen kernel, and the curves of its occupancy.

const limitNames = {
  vgprs: "VGPRs", sgprs: "SGPRs", lds: "LDS", block_size: "block size", reserved_vgprs: "reserved VGPRs",
};

function shape(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

// drawCurve draws a staircase of [last x, waves]. The kernel stands at x, and may not pass limit.
function drawCurve({ title, unit, steps, most, x, waves, limit = Infinity, tick = number }) {
  const [width, height, left, right, top, bottom] = [400, 170, 26, 18, 12, 22];
  const end = steps.at(-1)[0];
  const across = (value) => left + (Math.min(value, end) / end) * (width - left - right);
  const up = (value) => height - bottom - (value / most) * (height - top - bottom);
  const wavesAt = (value) => (steps.find(([last]) => value <= last) ?? [0, 0])[1];
  const reading = (value, count) => `${number(value)} ${unit}: ${count} ${count === 1 ? "wave" : "waves"}`;
  waves ??= wavesAt(x);

  const words = steps.map(([last, count]) => `up to ${reading(last, count)}`).join("; ");
  const svg = shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${title}; ${words}` });
  const outline = `M${left},${up(steps[0][1])}` + steps.map(([last, count]) => `V${up(count)}H${across(last)}`).join("");
  svg.append(shape("path", { class: "area", d: `${outline}V${up(0)}H${left}Z` }));
  for (let count = 0; count <= most; count += most > 10 ? 4 : 2) {
    svg.append(
      shape("line", { class: "rule", x1: left, x2: width - right, y1: up(count), y2: up(count) }),
      shape("text", { x: left - 7, y: up(count) + 4, "text-anchor": "end" }, count),
    );
  }
  for (let value = 0; value <= end; value += end / 4) {
    svg.append(shape("text", { x: across(value), y: height - 5, "text-anchor": "middle" }, tick(value)));
  }
  svg.append(shape("path", { class: "steps", d: outline }));
  if (limit < end) {
    svg.append(shape("rect", { class: "barred", x: across(limit), y: 0, width: width - right + 2 - across(limit), height: up(0) + 2 }));
    if (limit <= end * 0.6) {
      svg.append(shape("text", { x: width - right - 4, y: up(0) - 5, "text-anchor": "end" }, "larger than the kernel allows"));
    }
  }
  svg.append(
    shape("line", { class: "guide", x1: across(x), x2: across(x), y1: up(0), y2: up(waves) }),
    shape("circle", { class: "here", cx: across(x), cy: up(waves), r: 5 }),
  );

  const readout = make("span", "faint", reading(x, waves));
  svg.addEventListener("pointermove", (event) => {
    const share = ((event.clientX - svg.getBoundingClientRect().left) * (width / svg.clientWidth) - left) / (width - left - right);
    const [last, count] = steps.find(([last]) => share * end <= last) ?? steps.at(-1);
    readout.textContent = `up to ${reading(last, count)}`;
  });
  svg.addEventListener("pointerleave", () => (readout.textContent = reading(x, waves)));
  return make("figure", "", make("figcaption", "", title, readout), svg);
}

function describeOccupancy(profile) {
  if (!("vgprs" in profile)) return "SPIR-V gets its registers when it is loaded, so its occupancy is not known.";
  if (!profile.curves) return "The occupancy rule of this processor is not known.";
  const sentence = ({ waves_per_simd: waves, limited_by: limit }) =>
    `${waves} of ${profile.most_waves} waves per SIMD` + (limit in limitNames ? `, limited by ${limitNames[limit]}.` : ".");
  const sentences = [sentence(profile)];
  if (profile.gain) sentences.push(`${profile.gain} would gain a wave.`);
  if (profile.limited_by === "reserved_vgprs") sentences.push(`Its descriptor reserves ${profile.reserved_vgprs}, as amdgpu_waves_per_eu does.`);
  const launch = profile.launch;
  if (launch) sentences.push(launch.refusal ? `Cannot launch: ${launch.refusal}.` : `With a block of ${launch.block}: ${sentence(launch)}`);
  return sentences.join(" ");
}

function showChosen(name, path, profile, curves) {
  byId("chosen-name").textContent = visible(name.demangled);
  const symbol = name.symbol === name.demangled ? "" : ` · ${name.symbol}`;
  byId("chosen-where").textContent = visible(`${profile.target} · ${path}${symbol}`);
  byId("chosen-facts").textContent = describeOccupancy(profile);
  byId("curves").replaceChildren();
  if (!profile.curves) return;
  const [byVGPRs, byLDS, byBlock] = profile.curves.map((place) => curves[place]);
  const compiler = { most: profile.most_waves, waves: profile.waves_per_simd };
  // Where the registers in use do not explain the figure, those that the descriptor reserves do.
  const explained = (byVGPRs.find(([last]) => profile.vgprs <= last)?.[1] ?? 0) <= profile.waves_per_simd;
  const vgprs = explained ? profile.vgprs : profile.reserved_vgprs;
  const limit = profile.max_block || 1024;
  byId("curves").append(
    drawCurve({ title: "By registers", unit: "VGPRs", steps: byVGPRs, x: vgprs, ...compiler }),
    drawCurve({ title: "By LDS", unit: "bytes", steps: byLDS, x: profile.lds_bytes, tick: (bytes) => (bytes ? `${bytes / 1024}K` : "0"), ...compiler }),
    drawCurve({
      title: "By block size, in whole blocks", unit: "items", steps: byBlock, most: profile.most_waves, limit,
      x: profile.launch?.block ?? limit, waves: profile.launch?.waves_per_simd,
    }),
  );
}
