// The panel that describes the selection, with the chain of calls to each of its places.

const HINT = [
  "Click a slice or a line. Drag to pan. Ctrl with the wheel, a double click, or W and S zoom.",
  "In the timeline the arrow keys select slices. In the source they move, and Enter selects. Escape clears.",
];

/** What a selection points at in the source, each with a title. */
function placesOf({ slice, place, finding }) {
  if (place) return [{ title: "at", place }];
  if (finding) return finding.marks.map(({ at, note }) => ({ title: note || "at", place: at }));
  if (!slice?.statement) return [];
  const places = [{ title: slice.cause.isBusy ? "at" : "waits at", place: slice.statement.at }];
  const { ending } = slice;
  if (ending?.statement) {
    const title = `${slice.cause.verb} by ${ending.lane.core} ${ending.lane.pipe} at`;
    places.push({ title, place: ending.statement.at });
  }
  return places;
}

function describeLine(place, slices) {
  const { file, line, pipes = [], why = [], busy, stall } = data.source[place.row ?? place.chain[0]];
  const title = place.isAnyCall ? `Line ${line} of ${data.files[file].name}` : place.text;
  const none = "No slice. Arithmetic and branches are drawn as scalar code.";
  const lines = [title, slices ? plural(slices, "slice") : none];
  if (!place.isAnyCall) return lines; // the figures are those of all the line's callers
  for (const pipe of pipes) lines.push(`${pipe.name}: ${count(pipe.busy)} cycles busy, ${count(pipe.stall)} stalled`);
  if (Math.max(busy, stall) > data.cycles) {
    lines.push(`These pipes run at the same time, so their sum exceeds the run's ${count(data.cycles)} cycles.`);
  }
  return [...lines, ...why];
}

function describeSelection({ slice, place, finding }, slices) {
  if (slice) return slice.describe();
  if (place) return describeLine(place, slices);
  return finding ? [`${finding.severity}[${finding.code}]`, finding.message] : ["Nothing is selected", ...HINT];
}

/** A link for each call, the outermost last. `show` takes the place with that call's row. */
function drawChain({ title, place }, className, show) {
  const call = (row) => {
    const { file, line, text } = data.source[row];
    const code = element("code", { title: text.trim() }, text.trim().replace(/\s+/g, " "));
    const button = link(`${data.files[file].name}:${line}`, () => show({ ...place, row }));
    return element("li", { className: row === place.row ? "telling" : "" }, button, code);
  };
  return element("div", { className: `chain ${className}` }, faint(title), element("ol", {}, place.chain.map(call)));
}

function drawDetails(selection, slices, source) {
  const [title, ...lines] = describeSelection(selection, slices);
  const chains = (selection.place?.isAnyCall ? [] : placesOf(selection)).map((titled, index) =>
    index
      ? drawChain(titled, "second", (place) => source.showSecond(place))
      : drawChain(titled, "first", (place) => source.first.show(place)),
  );
  const texts = lines.filter(Boolean).map((line) => element("p", {}, line));
  $("status").replaceChildren(element("h3", {}, title), ...texts);
  $("chains").replaceChildren(...chains);
  $("details").scrollTop = 0;
}
