// Joins the views: a choice in one shows in the others.

const timeline = new Timeline((picked, sources) => source.select(picked, sources));
const source = new Source(choose);

function choose(row) {
  if (row === null) return timeline.pick(null);
  source.select([row]);
  timeline.mark(row);
}

function goTo(row) {
  choose(row);
  $("lanes").scrollIntoView({ block: "nearest" });
}

function showFinding(finding) {
  timeline.pick(null);
  timeline.showFinding(finding);
  source.select(finding.marks.map(({ row }) => row).filter((row) => row !== null));
}

drawHeader();
drawFindings(goTo, showFinding);
drawAdvice(goTo);
drawStalls(goTo);
drawPath(goTo);
drawRoofline();
drawMemory(goTo);

// The page opens at the core that ended last.
const lastSpan = data.path.spans.at(-1);
const drawnFinding = data.findings.find(({ ends }) => ends.length);
if (drawnFinding) showFinding(drawnFinding);
else if (lastSpan) timeline.show(0, timeline.end, timeline.lanes[lastSpan[0]]);
