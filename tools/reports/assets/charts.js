// The roofline and the memory map.

function drawRoofline() {
  const roofs = data.roofs.filter((roof) => roof.per_byte);
  if (!roofs.length) return $("roofline").append(faint("No core both computes and moves data of global memory."));
  const decades = (values) => [
    Math.floor(Math.log10(Math.min(...values)) - 0.3),
    Math.ceil(Math.log10(Math.max(...values)) + 0.2),
  ];
  const [left, right] = decades(roofs.flatMap((roof) => [roof.per_byte, roof.peak_gops / data.slopes.HBM]));
  const [low, high] = decades(roofs.flatMap((roof) => [roof.gops, roof.peak_gops]));
  const x = (value) => 64 + (520 * (Math.log10(value) - left)) / (right - left);
  const y = (value) => 232 - (222 * (Math.log10(value) - low)) / (high - low);
  const chart = drawing("svg", { viewBox: "-8 -8 620 280", role: "img", "aria-label": "Roofline" });
  const line = (x1, y1, x2, y2, colour, more = {}) =>
    chart.append(drawing("line", { x1, y1, x2, y2, stroke: `var(--${colour})`, ...more }));
  const text = (x, y, words, anchor = "start", more = {}) =>
    chart.append(drawing("text", { x, y, "text-anchor": anchor, ...more }, words));
  const decade = (power) => (power < 0 ? (10 ** power).toFixed(-power) : count(10 ** power));
  for (let power = left; power <= right; power++) {
    line(x(10 ** power), 10, x(10 ** power), 232, "rule");
    text(x(10 ** power), 246, decade(power), "middle");
  }
  for (let power = low; power <= high; power++) {
    line(64, y(10 ** power), 584, y(10 ** power), "rule");
    text(58, y(10 ** power) + 4, decade(power), "end");
  }
  text(324, 263, "operations for each byte of global memory; upwards, billions of operations a second", "middle");
  const top = Math.max(...roofs.map((roof) => roof.peak_gops));
  for (const [name, slope] of Object.entries(data.slopes)) {
    const [from, to] = [Math.max(10 ** left, 10 ** low / slope), top / slope];
    if (from >= to) continue;
    line(x(from), y(from * slope), x(to), y(top), "faint", {
      "stroke-width": 1.5,
      "stroke-dasharray": name === "L2" ? "4 3" : "",
    });
    const at = from ** 0.6 * to ** 0.4;
    text(
      x(at) + (name === "L2" ? -8 : 8),
      y(at * slope) + (name === "L2" ? 0 : 10),
      `${name} ${count(slope)} GB/s`,
      name === "L2" ? "end" : "start",
    );
  }
  roofs.forEach((roof, index) => {
    const [colour, peak] = [["work", "bank-conflict"][index], y(roof.peak_gops)];
    line(x(Math.max(roof.peak_gops / data.slopes.L2, 10 ** left)), peak, 584, peak, colour, { "stroke-width": 2 });
    text(580, peak - 5, `${roof.name} peak for these instructions, ${count(roof.peak_gops)}`, "end");
    chart.append(drawing("circle", { cx: x(roof.per_byte), cy: y(roof.gops), r: 5, fill: `var(--${colour})` }));
    const [offset, anchor] = x(roof.per_byte) < 460 ? [9, "start"] : [-9, "end"];
    const words = `${roof.name}: ${count(roof.gops)}`;
    text(x(roof.per_byte) + offset, y(roof.gops) + 12, words, anchor, { style: "fill: var(--ink)" });
  });
  $("roofline").append(chart);
}

function drawMemory(select) {
  for (const { name, size, buffers, uses } of data.memory) {
    const span = (start, length) => `left: ${(100 * start) / size}%; width: ${(100 * length) / size}%;`;
    const slots = buffers.flatMap((buffer) => {
      const parts = buffer.slots > 16 ? 1 : buffer.slots;
      const length = parts < buffer.slots ? buffer.pitch * buffer.slots : buffer.size;
      return Array.from({ length: parts }, (_, slot) => {
        const [label, start] = [buffer.name + (parts > 1 ? `[${slot}]` : ""), buffer.start + slot * buffer.pitch];
        const title = `${label}: ${bytes(length)} at 0x${start.toString(16)}`;
        return element(
          "button",
          { title, style: span(start, length), onclick: () => select({ place: buffer.at }) },
          buffer.name,
        );
      });
    });
    const strips = Object.entries(uses).flatMap(([use, spans]) => {
      const colour = `background: var(--${use.endsWith("writes") ? "contention" : "drain"})`;
      const marks = spans.map(([start, end]) => element("i", { style: span(start, end - start) + colour }));
      return [element("small", {}, use), element("div", { className: "strip" }, marks)];
    });
    const title = element("h3", {}, `${name} `, element("small", {}, bytes(size)));
    $("memory").append(
      element("div", { className: "space" }, title, element("div", { className: "strip buffers" }, slots), strips),
    );
  }
  const heads = ["size", "read", "L2 hits of reads", "written"].map((name) =>
    element("th", { className: "number" }, name),
  );
  const rows = data.tensors.map(({ name, size, read, written, hits, misses }) => {
    const figures = [
      bytes(size),
      read && bytes(read),
      read && percent(hits / (hits + misses)),
      written && bytes(written),
    ];
    return element(
      "tr",
      {},
      cell(name, "name"),
      figures.map((figure) => cell(figure || "", "number")),
    );
  });
  if (rows.length) $("memory").append(table([element("tr", {}, element("th", {}, "global memory"), heads), ...rows]));
  if (!$("memory").firstChild) $("memory").append(faint("The kernel uses no memory."));
}
