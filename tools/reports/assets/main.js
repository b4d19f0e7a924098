// Joins the views. They all show one selection, which has at most one of these:
//   slice    a `Slice` of the timeline
//   place    a chain of rows of the source, and the row of it to show
//   finding  one of `data.findings`

const timeline = new Timeline();
const source = new Source(toggleRow);

function select(selection) {
  if (selection.place?.chain.length === 0) selection = {}; // its lines are not among those shown
  timeline.select(selection);
  source.show(placesOf(selection).map(({ place }) => place));
  drawDetails(selection, timeline.litSlices, source);
}

function toggleRow(row) {
  const { place } = timeline.selection;
  select(place?.isAnyCall && place.row === row ? {} : { place: placeOfRow(row) });
}

/** For links, which may be far down the page. */
function goTo(selection) {
  select(selection);
  const { top, bottom } = $("views").getBoundingClientRect();
  if (top < 0 || bottom > innerHeight) $("views").scrollIntoView();
}

/** Its longest slice, among the lanes in view if they have one. */
function stallSelection(stall) {
  const shown = lanes.filter((lane) => timeline.showsLane(lane));
  const slice = longestOf(stall, shown) ?? longestOf(stall, lanes);
  return slice ? { slice } : { place: stall.at };
}

/** The first error, or else the worst stall, or else the line that has most of the critical path. */
function worstSelection() {
  const finding = data.findings.find(({ severity }) => severity === "error");
  if (finding) return { finding };
  if (data.stalls.length) return stallSelection(data.stalls[0]);
  const shares = data.source.map(({ critical = 0 }) => critical);
  const most = Math.max(0, ...shares);
  return most ? { place: placeOfRow(shares.indexOf(most)) } : {};
}

const goToStall = (stall) => goTo(stallSelection(stall));
listenToPointer(timeline, select);
listenToKeys(timeline, select);
listenToButtons(timeline);
onKeys(document, { Escape: () => select({}) });
drawHeader();
drawFindings(goTo);
drawWorstStalls(goToStall);
drawAdvice(goTo);
drawResources();
drawPipes(goToStall);
drawPath(goTo);
drawRoofline();
drawMemory(goTo);

// The page opens at the core that ended last, unless the worst is elsewhere.
if (data.pathSpans.length) timeline.revealLane(lanes[data.pathSpans.at(-1)[0]]);
select(worstSelection());
