// The part of the timeline that is in view, and how it follows the selection.

const [AXIS, ROW, GAP, SHORTEST] = [22, 19, 6, 8];

class Timeline {
  constructor() {
    [this.box, this.canvas] = [$("lanes"), $("canvas")];
    this.painter = new Painter(this, this.canvas);
    this.gutter = this.painter.gutter();
    let bottom = -GAP;
    this.tops = lanes.map((lane, index) => {
      bottom += lane.core === lanes[index - 1]?.core ? ROW : ROW + GAP;
      return bottom - ROW;
    });
    this.height = Math.max(bottom, 0) + AXIS + 2;
    this.end = lanes.reduce((end, lane) => Math.max(end, lane.end.at(-1) ?? 0), 1);
    [this.from, this.to] = [0, this.end];
    this.selection = {};
    this.anchor = null; // the span of the selection that zooming keeps in view
    this.lit = null; // for each statement, whether the selected place leads to it
    this.litSlices = 0;
    this.box.style.height = `min(${this.height}px, 40vh)`;
    new ResizeObserver(() => this.resize()).observe(this.box);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.resize());
    this.box.onscroll = () => this.redraw();
    this.resize();
  }

  resize() {
    const { box, canvas } = this;
    [this.width, this.shown] = [Math.max(box.clientWidth, this.gutter + 50), Math.min(box.clientHeight, this.height)];
    [canvas.width, canvas.height] = [this.width * devicePixelRatio, this.shown * devicePixelRatio];
    Object.assign(canvas.style, { width: `${this.width}px`, height: `${this.shown}px` });
    $("spacer").style.height = `${this.height - this.shown}px`;
    this.painter.readColours();
    this.painter.draw();
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.painter.draw();
    });
  }

  // Pixels and cycles.

  get scale() {
    return (this.width - this.gutter) / (this.to - this.from);
  }
  x(time) {
    return this.gutter + (time - this.from) * this.scale;
  }
  y(lane) {
    return AXIS + this.tops[lane.number] - this.box.scrollTop;
  }
  time(x) {
    return this.from + Math.max(x - this.gutter, 0) / this.scale;
  }
  showsLane(lane) {
    return this.y(lane) >= AXIS && this.y(lane) + ROW <= this.shown;
  }
  showsTime({ start, end }) {
    return end > this.from && start < this.to;
  }

  sliceAt(x, y) {
    const lane = x >= this.gutter && y >= AXIS && lanes.find((lane) => y >= this.y(lane) && y < this.y(lane) + ROW);
    const [time, slack] = [this.time(x), 2 / this.scale];
    const slice = lane && sliceFrom(lane, time);
    return slice && slice.start <= time + slack && slice.end > time ? slice : null;
  }

  // Moving about.

  show(from, to) {
    const length = Math.min(Math.max(to - from, SHORTEST), this.end);
    this.from = clamp(from, 0, this.end - length);
    this.to = this.from + length;
    this.redraw();
  }

  pan(pixels) {
    this.show(this.from + pixels / this.scale, this.to + pixels / this.scale);
  }

  zoomAbout(time, factor) {
    factor = Math.max(factor, SHORTEST / (this.to - this.from));
    this.show(time - (time - this.from) * factor, time + (this.to - time) * factor);
  }

  /** Towards the selection, or else about the middle. */
  zoom(factor) {
    const centre = middle(this.anchor ?? { start: this.from, end: this.to });
    const half = Math.max((this.to - this.from) * factor, SHORTEST) / 2;
    this.show(centre - half, centre + half);
  }

  /** With as much of its block, or else of its core, as fits. */
  revealLane(lane) {
    for (const group of [({ core }) => core.split(".")[0], ({ core }) => core, ({ number }) => number]) {
      if (this.showsLane(lane)) return;
      this.box.scrollTop = this.tops[lanes.findIndex((other) => group(other) === group(lane))];
    }
  }

  reveal(span) {
    const length = this.to - this.from;
    if (!this.showsTime(span)) this.show(span.start - length / 4, span.start + (3 * length) / 4);
    this.revealLane(span.lane);
  }

  // Following the selection.

  select(selection) {
    const { slice, place, finding } = (this.selection = selection);
    [this.anchor, this.lit, this.litSlices] = [slice ?? null, null, 0];
    if (place) this.light(statementsAt(place));
    if (finding?.spans.length) this.frameFinding(finding);
    if (this.anchor) this.reveal(this.anchor);
    this.redraw();
  }

  /** Dim all other slices. The anchor is a slice on a pipe rather than its dispatch, and if possible in view. */
  light(statements) {
    const shown = new Set(lanes.filter((lane) => this.showsLane(lane)));
    let best = -1;
    for (const slice of slicesOf(statements)) {
      const merit = 4 * (slice.lane.pipe !== "S") + 2 * shown.has(slice.lane) + this.showsTime(slice);
      if (merit > best) [this.anchor, best] = [slice, merit];
      this.litSlices++;
    }
    this.lit = this.litSlices ? statements : null;
  }

  frameFinding(finding) {
    const spans = spansOf(finding);
    const [from, to] = [Math.min(...spans.map(({ start }) => start)), Math.max(...spans.map(({ end }) => end))];
    const margin = finding.code === "deadlock" ? this.end : (to - from) / 2 + 4;
    this.show(from - margin, to + margin);
    this.anchor = spans[0];
  }
}
