// The timeline's lanes and slices, and the searches among them. A span is anything with a lane, a start and an end.

function unpack({ core, pipe, slices, arrows }, number) {
  const length = slices.length / 6;
  const column = (offset) => Uint32Array.from({ length }, (_, index) => slices[6 * index + offset]);
  const lane = { number, core, pipe, length, arrows, start: new Float64Array(length), end: new Float64Array(length) };
  for (let index = 0, now = 0; index < length; index++) {
    lane.start[index] = (now += slices[6 * index]) / data.ticks;
    lane.end[index] = (now += slices[6 * index + 1]) / data.ticks;
  }
  return { ...lane, cause: column(2), statement: column(3), text: column(4), arrow: column(5) };
}

const lanes = data.lanes.map(unpack);
const middle = ({ start, end }) => (start + end) / 2;
const spansOf = (finding) => finding.spans.map((span) => ({ ...span, lane: lanes[span.lane] }));

class Slice {
  constructor(lane, index) {
    Object.assign(this, { lane, index, start: lane.start[index], end: lane.end[index] });
    this.cause = data.causes[lane.cause[index]];
    this.statement = data.statements[lane.statement[index]];
    this.name = this.statement?.name ?? "scalar code";
    this.text = data.texts[lane.text[index]];
  }

  /** For a stall: where, when and by which statement it was ended. */
  get ending() {
    const at = 3 * this.lane.arrow[this.index] - 3;
    if (at < 0) return null;
    const [lane, ticks, statement] = this.lane.arrows.slice(at, at + 3);
    return { lane: lanes[lane], time: ticks / data.ticks, statement: data.statements[statement] };
  }

  /** A title, and then lines of text. */
  describe() {
    const { lane, cause, start, end } = this;
    const state = cause.isBusy ? `busy (${cause.name})` : "stalled";
    const length = cause.key === "hung" ? "ever" : plural(end - start, "cycle");
    const title = this.statement ? `${this.name}, ${this.statement.at.text}` : this.name;
    return [title, `${lane.core} ${lane.pipe} ${state} for ${length} from ${count(start)}`, ...this.text.split("\n")];
  }
}

/** The slice at a time, or else the next, or else the last. */
function sliceFrom(lane, time) {
  const index = search(lane.length, (index) => lane.end[index] > time);
  return lane.length ? new Slice(lane, Math.min(index, lane.length - 1)) : null;
}

/** For each statement: whether a place leads to it. Unless `isAnyCall`, only by the place's own chain. */
function statementsAt({ chain, isAnyCall }) {
  const leadsTo = (own) => (isAnyCall ? own.includes(chain[0]) : String(own.slice(-chain.length)) === String(chain));
  return data.statements.map((statement) => Boolean(statement) && leadsTo(statement.at.chain));
}

function* slicesOf(statements, among = lanes) {
  for (const lane of among) {
    for (let index = 0; index < lane.length; index++) {
      if (statements[lane.statement[index]]) yield new Slice(lane, index);
    }
  }
}

/** The longest slice of an entry in the list of stalls. */
function longestOf(stall, among) {
  let longest = null;
  for (const slice of slicesOf(statementsAt(stall.at), among)) {
    if (slice.text === stall.text && (!longest || slice.end - slice.start > longest.end - longest.start)) {
      longest = slice;
    }
  }
  return longest;
}
