// The header, and the lists and tables around the timeline. `select` takes a selection; see main.js.

function meter(parts) {
  const part = ([key, share, title = ""]) =>
    element("i", { title, style: `width: ${100 * share}%; background: var(--${key})` });
  return cell(element("div", { className: "meter" }, parts.map(part)), "grow");
}

function placeLink(place, select) {
  return place && (place.chain.length ? link(place.text, () => select({ place })) : place.text);
}

function drawHeader() {
  $("launch").textContent = [data.chip, plural(data.blocks, "block"), ...data.parameters].join(" · ");
  const { findings, matches, bound, ending } = data;
  const figures = [];
  if (ending === "finished") {
    figures.push(["cycles", count(data.cycles)], [`for a ${data.launch} launch`, `${data.time.toFixed(2)} µs`]);
  } else figures.push([`${ending} at cycle`, count(data.cycles), "error"]);
  figures.push(["instructions", count(data.instructions)]);
  if (bound) figures.push(["bound by", bound.name]);
  if (matches.length) figures.push(["as expected", matches.join(", ")]);
  figures.push(["findings", findings.length || "none", findings.length ? "error" : ""]);
  for (const [name, value, className = ""] of figures) {
    $("figures").append(element("div", {}, element("dt", {}, name), element("dd", { className }, value)));
  }
  const failures = findings.filter(({ code }) => code === "expect").map(({ message }) => `The output ${message}.`);
  if (ending === "hung") failures.unshift("The kernel hangs. Its waits that never end are drawn to the right edge.");
  if (ending === "stopped") failures.unshift("The run was stopped early. The figures cover the part that ran.");
  if (failures.length) $("notes").append(element("p", { className: "note failure" }, failures.join(" ")));
  $("notes").append(...data.notes.map((note) => element("p", { className: "note" }, note)));
  if (bound) $("bound").textContent = `Bound by ${bound.name} (${percent(bound.share)} of peak): ${bound.why}`;
}

function drawFindings(select) {
  if (data.findings.length) $("findings").append(element("h2", {}, "Findings"));
  for (const finding of data.findings) {
    const { severity, code, message, marks, notes, listings, spans } = finding;
    const parts = [
      element("h3", { className: "error" }, `${severity}[${code}]`),
      element("p", {}, message),
      spans.length ? link("Show in the timeline", () => select({ finding }), "show") : null,
      ...marks.map(({ at, note }) => element("p", { className: "faint" }, placeLink(at, select), ` ${note}`)),
      ...notes.map((text) => faint(text)),
      ...listings.map((text) => element("pre", {}, text)),
    ];
    $("findings").append(element("div", { className: "item finding" }, parts));
  }
}

function drawWorstStalls(selectStall) {
  if (!data.stalls.length) return $("worst").append(element("p", { className: "faint item" }, "No pipe stalls."));
  const row = (stall) => {
    const { hungCores, cycles, pipe, at, text } = stall;
    const cores = hungCores > 1 ? `, on ${plural(hungCores, "core")}` : "";
    const length = hungCores ? cell("for ever", "number error") : cell(count(cycles), "number");
    const words = [link(`${pipe} at ${at.text}`, () => selectStall(stall)), faint(text + cores)];
    return element("tr", {}, length, element("td", {}, words));
  };
  $("worst").append(table(data.stalls.map(row)));
}

function drawAdvice(select) {
  for (const { title, text, cycles, locations } of data.advice) {
    const heading = element("h3", {}, `${title} `, element("small", {}, `${plural(cycles, "cycle")} at stake`));
    const places = locations.map((place) => placeLink(place, select));
    const parts = [heading, element("p", {}, text), element("span", { className: "links" }, places)];
    $("advice").append(element("div", { className: "item" }, parts));
  }
  const none = data.ending === "finished" ? "No rule found anything to change." : "None, as the run did not finish.";
  if (!data.advice.length) $("advice").append(element("p", { className: "faint item" }, none));
}

function drawResources() {
  const row = ({ name, share, text }) => {
    const bar = meter([[name === data.bound?.name ? "contention" : "work", share]]);
    return element("tr", {}, cell(name, "name"), bar, cell(text, "faint"));
  };
  $("resources").append(table(data.resources.map(row)));
}

function drawPipes(selectStall) {
  const causes = data.causes.filter(({ key }) => data.pipes.some((pipe) => pipe.busy[key] || pipe.stalled[key]));
  const heads = ["", "", "busy", "stalled", "idle"].map((name) => element("th", { className: "number" }, name));
  const rows = data.pipes.flatMap(({ name, cycles, busy, stalled, stalls }) => {
    const parts = (side) =>
      causes
        .filter(({ key }) => side[key])
        .map(({ key, name }) => [key, side[key] / cycles, `${name}: ${percent(side[key] / cycles)}`]);
    const [active, waiting] = [busy, stalled].map((side) => Object.values(side).reduce((sum, part) => sum + part, 0));
    const shares = [active, waiting, cycles - active - waiting].map((part) => cell(percent(part / cycles), "number"));
    const why = stalls.map((stall) => [
      `${percent(stall.cycles / cycles)} at `,
      link(stall.at.text, () => selectStall(stall)),
      `: ${stall.text}`,
    ]);
    return [
      element("tr", {}, cell(name, "name"), meter([...parts(busy), ...parts(stalled)]), shares),
      element("tr", { className: "why" }, cell(""), element("td", { colSpan: 4 }, ...why)),
    ];
  });
  const hung = data.causes.filter(({ key }) => key === "hung" && data.stalls[0]?.hungCores);
  $("legend").append(...legend([...causes, ...hung]));
  $("pipes").append(
    element("div", { className: "legend" }, legend(causes)),
    table([element("tr", {}, heads), ...rows]),
  );
}

function drawPath(select) {
  const { cycles, links: steps } = data.path;
  const rows = steps.map(({ pipe, key, cause, name, at, cycles: own }) => {
    const bar = meter([[key === "scalar" ? "work" : key, own / steps[0].cycles]]);
    bar.className = "";
    const what = element("td", {}, element("p", {}, name), placeLink(at, select));
    const texts = [cell(pipe, "name"), cell(cause), what];
    return element("tr", {}, cell(percent(own / cycles), "number"), bar, texts);
  });
  $("path").append(
    faint(`The largest parts of its ${plural(cycles, "cycle")}. The timeline underlines it.`),
    table(rows),
  );
}
