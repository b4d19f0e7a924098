// The timeline. It draws only the lanes in view, and sums slices that are thinner than a pixel into columns.

const [GUTTER, AXIS, ROW, GAP, TALLEST, THIN, MOST_ARROWS] = [150, 22, 21, 7, 380, 2, 150];
const HINT = "Drag to pan. Ctrl+wheel, double click or W and S zoom. Click a slice to see its line.";

function unpack({ core, pipe, slices, arrows }, top) {
  const length = slices.length / 6;
  const column = (offset) => Uint32Array.from({ length }, (_, index) => slices[6 * index + offset]);
  const lane = { core, pipe, top, length, arrows, start: new Float64Array(length), end: new Float64Array(length) };
  for (let index = 0, now = 0; index < length; index++) {
    lane.start[index] = (now += slices[6 * index]) / data.ticks;
    lane.end[index] = (now += slices[6 * index + 1]) / data.ticks;
  }
  return { ...lane, cause: column(2), statement: column(3), text: column(4), arrow: column(5) };
}

class Timeline {
  constructor(onPick) {
    [this.box, this.canvas, this.onPick] = [$("lanes"), $("canvas"), onPick];
    let top = -GAP;
    this.lanes = data.lanes.map((lane, index) => {
      top += lane.core === data.lanes[index - 1]?.core ? 0 : GAP;
      return unpack(lane, (top += ROW) - ROW);
    });
    this.height = Math.max(top, 0) + AXIS + 2;
    this.end = this.lanes.reduce((end, lane) => Math.max(end, lane.end.at(-1) ?? 0), 1);
    [this.from, this.to] = [0, this.end];
    this.marked = null; // for each statement, whether it belongs to the chosen line
    this.picked = null;
    this.box.style.height = `${Math.min(this.height, TALLEST)}px`;
    $("status").textContent = HINT;
    this.listen();
    this.resize();
  }

  listen() {
    const { box, canvas } = this;
    let drag = null;
    new ResizeObserver(() => this.resize()).observe(box);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.resize());
    box.onscroll = $("show-path").onchange = () => this.redraw();
    $("zoom-in").onclick = () => this.zoom(0.5);
    $("zoom-out").onclick = () => this.zoom(2);
    $("fit").onclick = () => this.show(0, this.end);
    canvas.ondblclick = (event) => this.zoom(0.25, this.time(event.offsetX));
    canvas.onpointerleave = (event) => showTip(event, null);
    canvas.onpointercancel = () => (drag = null);
    canvas.onpointerdown = (event) => {
      drag = { x: event.clientX, y: event.clientY, moved: 0 };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      const found = !drag && this.find(event.offsetX, event.offsetY);
      showTip(event, found && this.describe(found));
      if (!drag) return;
      const [dx, dy] = [drag.x - event.clientX, drag.y - event.clientY];
      drag = { x: event.clientX, y: event.clientY, moved: drag.moved + Math.abs(dx) + Math.abs(dy) };
      box.scrollTop += dy;
      this.pan(dx);
    };
    canvas.onpointerup = (event) => {
      if (drag?.moved < 4) this.pick(this.find(event.offsetX, event.offsetY));
      drag = null;
    };
    const onWheel = (event) => {
      const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
      if (event.ctrlKey || event.metaKey) {
        this.zoom(Math.exp(Math.max(-40, Math.min(event.deltaY, 40)) / 100), this.time(event.offsetX));
      } else if (sideways) this.pan(event.deltaX || event.deltaY);
      else return;
      event.preventDefault();
    };
    canvas.addEventListener("wheel", onWheel, { passive: false });
    box.onkeydown = (event) => {
      const [left, right] = [() => this.pan(-120), () => this.pan(120)];
      const keys = {
        w: () => this.zoom(0.5),
        s: () => this.zoom(2),
        a: left,
        d: right,
        ArrowLeft: left,
        ArrowRight: right,
      };
      if (!event.ctrlKey && !event.metaKey) ({ ...keys, Escape: () => this.pick(null) })[event.key]?.();
    };
  }

  resize() {
    const { box, canvas } = this;
    [this.width, this.shown] = [Math.max(box.clientWidth, GUTTER + 50), Math.min(box.clientHeight, this.height)];
    [canvas.width, canvas.height] = [this.width * devicePixelRatio, this.shown * devicePixelRatio];
    Object.assign(canvas.style, { width: `${this.width}px`, height: `${this.shown}px` });
    $("spacer").style.height = `${this.height - this.shown}px`;
    const style = getComputedStyle(document.body);
    const names = ["ink", "faint", "rule", "band", "card", "error", "path", ...data.causes.map(({ key }) => key)];
    this.colours = Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)]));
    this.draw();
  }

  // Moving about.

  get scale() {
    return (this.width - GUTTER) / (this.to - this.from);
  }
  x(time) {
    return GUTTER + (time - this.from) * this.scale;
  }
  y(lane) {
    return AXIS + lane.top - this.box.scrollTop;
  }
  time(x) {
    return this.from + (Math.max(x, GUTTER) - GUTTER) / this.scale;
  }
  pan(pixels) {
    this.show(this.from + pixels / this.scale, this.to + pixels / this.scale);
  }

  zoom(factor, about = (this.from + this.to) / 2) {
    factor = Math.max(factor, 8 / (this.to - this.from));
    this.show(about - (about - this.from) * factor, about + (this.to - about) * factor);
  }

  show(from, to, lane = null) {
    const span = Math.min(Math.max(to - from, 8), this.end);
    this.from = Math.max(0, Math.min(from, this.end - span));
    this.to = this.from + span;
    const block = ({ core }) => core.split(".")[0];
    for (const group of [block, ({ core }) => core]) {
      if (lane && !this.isInView(lane))
        this.box.scrollTop = this.lanes.find((other) => group(other) === group(lane)).top;
    }
    this.redraw();
  }

  isInView(lane) {
    return this.y(lane) >= AXIS && this.y(lane) + ROW <= this.shown;
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.draw();
    });
  }

  // Choosing.

  find(x, y) {
    const lane = x >= GUTTER && y >= AXIS && this.lanes.find((lane) => y >= this.y(lane) && y < this.y(lane) + ROW);
    if (!lane) return null;
    const time = this.time(x);
    const index = search(lane.length, (index) => lane.end[index] > time);
    return index < lane.length && lane.start[index] <= time + 2 / this.scale ? { lane, index } : null;
  }

  describe({ lane, index }) {
    const [cause, statement] = [data.causes[lane.cause[index]], data.statements[lane.statement[index]]];
    const [start, end] = [lane.start[index], lane.end[index]];
    return [
      statement ? `${statement.name}, ${statement.place}` : "scalar code",
      `${lane.core} ${lane.pipe} ${cause.isBusy ? `busy (${cause.name})` : "stalled"} ` +
        `for ${plural(end - start, "cycle")} from ${count(start)}`,
      data.texts[lane.text[index]],
    ];
  }

  source({ lane, index }) {
    const at = 3 * lane.arrow[index] - 3;
    if (at < 0) return null;
    return {
      lane: this.lanes[lane.arrows[at]],
      time: lane.arrows[at + 1] / data.ticks,
      statement: lane.arrows[at + 2],
    };
  }

  pick(found) {
    [this.picked, this.marked] = [found, null];
    $("status").textContent = found ? this.describe(found).filter(Boolean).join(" · ") : HINT;
    const rows = (statement) => data.statements[statement]?.rows ?? [];
    this.onPick(found ? rows(found.lane.statement[found.index]) : [], found ? rows(this.source(found)?.statement) : []);
    this.redraw();
  }

  /** Dim all but one source line's slices, and bring one of them into view if none is. */
  mark(row) {
    this.marked = data.statements.map((statement) => statement?.rows.includes(row));
    this.picked = null;
    let [total, first, isSeen] = [0, null, false];
    for (const lane of this.lanes) {
      const inView = this.isInView(lane);
      for (let index = 0; index < lane.length; index++) {
        if (!this.marked[lane.statement[index]]) continue;
        total++;
        if (!first || (first.lane.pipe === "S" && lane.pipe !== "S")) [first, isSeen] = [{ lane, index }, false];
        isSeen ||=
          inView && lane.pipe === first.lane.pipe && lane.end[index] > this.from && lane.start[index] < this.to;
      }
    }
    if (first && !isSeen) {
      const [start, span] = [first.lane.start[first.index], this.to - this.from];
      this.show(start - span / 4, start + (3 * span) / 4, first.lane);
    }
    if (!total) this.marked = null;
    const found = total
      ? plural(total, "slice")
      : "no slice of its own; arithmetic and branches are drawn as scalar code";
    $("status").textContent = `Line ${data.source[row].line}: ${found}`;
    this.redraw();
  }

  showFinding(finding) {
    const { ends } = (this.finding = finding);
    const [from, to] = [Math.min(...ends.map((end) => end[1])), Math.max(...ends.map((end) => end[2]))];
    const margin = (to - from) / 3 + 4 * data.ticks;
    this.show((from - margin) / data.ticks, (to + margin) / data.ticks, this.lanes[ends[0][0]]);
  }

  // Drawing.

  draw() {
    const pen = (this.pen = this.canvas.getContext("2d"));
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, this.width, this.shown);
    Object.assign(pen, { font: "11px system-ui, sans-serif", textBaseline: "middle" });
    const lanes = this.lanes.filter((lane) => this.y(lane) + ROW > AXIS && this.y(lane) < this.shown);
    this.drawLabels(lanes);
    pen.save();
    pen.beginPath();
    pen.rect(GUTTER, AXIS, this.width, this.shown);
    pen.clip();
    const arrows = lanes.flatMap((lane) => this.drawLane(lane));
    if ($("show-path").checked && !this.marked) this.drawPath(new Set(lanes));
    for (const found of arrows.length <= MOST_ARROWS ? arrows : []) this.drawWait(found, this.colours.faint, 0.8);
    if (this.picked) {
      const { lane, index } = this.picked;
      this.outline(lane, lane.start[index], lane.end[index], this.colours.ink);
      this.drawWait(this.picked, this.colours.ink, 1.6);
    }
    for (const finding of data.findings) this.drawFinding(finding, false);
    if (this.finding) this.drawFinding(this.finding, true);
    pen.restore();
    this.drawAxis();
  }

  drawLabels(lanes) {
    const { pen, colours } = this;
    lanes.forEach((lane, index) => {
      const y = this.y(lane);
      pen.fillStyle = colours.band;
      pen.fillRect(GUTTER, y + 1, this.width, ROW - 2);
      Object.assign(pen, { fillStyle: colours.faint, textAlign: "right" });
      pen.fillText(lane.pipe, GUTTER - 8, y + ROW / 2);
      Object.assign(pen, { fillStyle: colours.ink, textAlign: "left" });
      if (lane.core !== lanes[index - 1]?.core) pen.fillText(lane.core, 0, y + ROW / 2);
    });
  }

  drawAxis() {
    const { pen, colours } = this;
    pen.clearRect(0, 0, this.width, AXIS);
    const least = Math.max(90 / this.scale, 1);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
    Object.assign(pen, { fillStyle: colours.faint, textAlign: "left" });
    pen.fillText("cycle", 0, 9);
    for (let time = Math.ceil(this.from / step) * step; time < this.to; time += step) {
      pen.fillRect(Math.round(this.x(time)), 3, 1, AXIS - 5);
      const [label, x] = [count(time), this.x(time) + 4];
      if (x + pen.measureText(label).width < this.width) pen.fillText(label, x, 9);
    }
  }

  /** Gives the waits that are wide enough for an arrow. */
  drawLane(lane) {
    const { pen, marked, scale, from } = this;
    const [y, height, width, causes] = [this.y(lane) + 1, ROW - 2, Math.ceil(this.width - GUTTER), data.causes.length];
    const colours = data.causes.map(({ key }) => this.colours[key]);
    const [shares, hits, waits] = [new Float32Array((width + 2) * causes), new Uint8Array(width + 2), []];
    const isThin = new Uint8Array(width + 2);
    const first = search(lane.length, (index) => lane.end[index] > from);
    for (let index = first; index < lane.length && lane.start[index] < this.to; index++) {
      const left = Math.max((lane.start[index] - from) * scale, 0);
      const right = Math.min((lane.end[index] - from) * scale, width);
      const [cause, isMarked] = [lane.cause[index], marked && marked[lane.statement[index]]];
      if (right - left < THIN) {
        for (let column = Math.floor(left); column < right; column++) {
          shares[column * causes + cause] += Math.min(right, column + 1) - Math.max(left, column);
          hits[column] = isMarked ? cause + 1 : hits[column];
          isThin[column] = 1;
        }
        continue;
      }
      // A wide slice's edge may share a column with thin ones.
      shares[Math.floor(left) * causes + cause] += Math.ceil(left) - left;
      shares[Math.floor(right) * causes + cause] += right % 1;
      pen.globalAlpha = marked && !isMarked ? 0.18 : 1;
      pen.fillStyle = colours[cause];
      pen.fillRect(GUTTER + left, y, right - left - (right - left > 5 ? 0.6 : 0), height);
      if (right - left > 36) this.label(lane, index, GUTTER + left + 4, right - left - 8, y + height / 2);
      if (lane.arrow[index] && right - left > 12 && (!marked || isMarked)) waits.push({ lane, index });
    }
    for (let column = 0; column < width; column++) {
      if (!isThin[column]) continue;
      pen.globalAlpha = marked && !hits[column] ? 0.18 : 1;
      // Work too brief to fill a pixel still shows, as a sliver.
      for (let cause = 0, floor = y + height; cause < causes && floor > y; cause++) {
        const share = hits[column] ? +(hits[column] === cause + 1) : shares[column * causes + cause];
        if (!share) continue;
        const tall = Math.min(Math.max(share * height, cause ? 0 : 1), floor - y);
        pen.fillStyle = colours[cause];
        pen.fillRect(GUTTER + column, (floor -= tall), 1, tall);
      }
    }
    pen.globalAlpha = 1;
    return waits;
  }

  label(lane, index, x, room, y) {
    const cause = data.causes[lane.cause[index]];
    const name = data.statements[lane.statement[index]]?.name ?? "scalar code";
    const text = cause.key === "work" ? name : cause.isBusy ? cause.name : data.texts[lane.text[index]];
    const fitting = Math.floor((room / this.pen.measureText(text).width) * text.length);
    this.pen.fillStyle = ["work", "contention", "same-line", "bank-conflict"].includes(cause.key) ? "#fff" : this.colours.ink;
    this.pen.fillText(fitting < text.length ? `${text.slice(0, fitting - 2)}…` : text, x, y + 0.5);
  }

  drawPath(inView) {
    const { spans } = data.path;
    let [lastLane, lastX] = [null, 0];
    this.pen.fillStyle = this.colours.path;
    for (let index = search(spans.length, (index) => spans[index][2] > this.from * data.ticks); spans[index]; index++) {
      const [lane, left, right] = [
        this.lanes[spans[index][0]],
        ...spans[index].slice(1).map((t) => this.x(t / data.ticks)),
      ];
      if (left > this.width) break;
      if (!inView.has(lane) || (lane === lastLane && right < lastX + 1)) continue;
      const start = Math.max(left, GUTTER);
      this.pen.fillRect(start, this.y(lane) + ROW - 3, Math.min(right, this.width) - start, 2);
      [lastLane, lastX] = [lane, right];
    }
  }

  outline(lane, start, end, colour) {
    const [left, right] = [Math.max(this.x(start), 0), Math.min(this.x(end), this.width + 9)];
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: 2 });
    if (right >= left) this.pen.strokeRect(left, this.y(lane) + 1, Math.max(right - left, 1), ROW - 2);
  }

  drawWait(found, colour, weight) {
    const source = this.source(found);
    if (source) this.arrow(source.lane, source.time, found.lane, found.lane.end[found.index], colour, weight);
  }

  drawFinding({ ends, code }, isChosen) {
    const { pen, colours } = this;
    const places = ends.map(([lane, start, end]) => [this.lanes[lane], start / data.ticks, end / data.ticks]);
    for (const place of isChosen || places.length < 2 ? places : []) this.outline(...place, colours.error);
    if (places.length < 2) return;
    const [first, second] = places.map(([lane, start, end]) => [lane, (start + end) / 2]);
    this.arrow(...first, ...second, colours.error, isChosen ? 2.5 : 0.8);
    if (!isChosen) return;
    const x = (this.x(first[1]) + this.x(second[1])) / 2 + 8;
    const y = (this.y(first[0]) + this.y(second[0]) + ROW) / 2;
    pen.fillRect(x, y - 7, pen.measureText(code).width + 8, 14);
    pen.fillStyle = colours.card;
    pen.fillText(code, x + 4, y);
  }

  arrow(fromLane, fromTime, toLane, toTime, colour, weight) {
    const { pen } = this;
    const [x0, y0, x1, y1] = [this.x(fromTime), this.y(fromLane) + ROW / 2, this.x(toTime), this.y(toLane) + ROW / 2];
    const [angle, size] = [Math.atan2(y1 - y0, x1 - x0), 4 + 2.5 * weight];
    Object.assign(pen, { strokeStyle: colour, fillStyle: colour, lineWidth: weight });
    pen.beginPath();
    pen.moveTo(x0, y0);
    pen.lineTo(x1, y1);
    pen.stroke();
    pen.beginPath();
    pen.moveTo(x1, y1);
    for (const side of [-0.45, 0.45])
      pen.lineTo(x1 - size * Math.cos(angle + side), y1 - size * Math.sin(angle + side));
    pen.fill();
  }
}
