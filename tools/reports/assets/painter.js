// Draws the timeline: only the lanes in view, with slices that are thinner than a pixel summed into columns.

const [THIN, MOST_ARROWS, DIMMED] = [2, 150, 0.18];
const FONT = "11px system-ui, sans-serif";

/** Black or white, whichever stands out more. That is a contrast of at least 4.58 on any colour. */
function inkOn(pen, colour) {
  pen.fillStyle = colour; // which spells it as #rrggbb
  const [red, green, blue] = [1, 3, 5]
    .map((at) => parseInt(pen.fillStyle.slice(at, at + 2), 16) / 255)
    .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 ? "#000" : "#fff";
}

class Painter {
  /** `view` is the `Timeline`, which says what is where. */
  constructor(view, canvas) {
    [this.view, this.pen] = [view, canvas.getContext("2d")];
  }

  readColours() {
    const style = getComputedStyle(document.body);
    const names = ["ink", "faint", "band", "card", "error", "path", ...data.causes.map(({ key }) => key)];
    this.colours = Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)]));
    this.inks = data.causes.map(({ key }) => inkOn(this.pen, this.colours[key]));
  }

  /** The room that the names of cores and pipes need. */
  gutter() {
    this.pen.font = FONT;
    const widest = (key) => Math.max(0, ...lanes.map((lane) => this.pen.measureText(lane[key]).width));
    return Math.ceil(Math.max(widest("core") + widest("pipe") + 16, 50));
  }

  draw() {
    const { pen, view, colours } = this;
    const { slice, finding } = view.selection;
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, view.width, view.shown);
    Object.assign(pen, { font: FONT, textBaseline: "middle" });
    const shown = lanes.filter((lane) => view.y(lane) + ROW > AXIS && view.y(lane) < view.shown);
    this.drawLabels(shown);
    pen.save();
    pen.beginPath();
    pen.rect(view.gutter, AXIS, view.width, view.shown);
    pen.clip();
    const waits = shown.flatMap((lane) => this.drawLane(lane));
    if ($("show-path").checked && !view.lit) this.drawPath(new Set(shown));
    for (const wait of waits.length <= MOST_ARROWS ? waits : []) this.drawWait(wait, colours.faint, 0.8);
    for (const other of data.findings) this.drawFinding(other, false);
    if (finding) this.drawFinding(finding, true);
    if (slice) {
      this.outline(slice, colours.ink);
      this.drawWait(slice, colours.ink, 1.6);
    }
    pen.restore();
    this.drawAxis();
  }

  drawLabels(shown) {
    const { pen, view, colours } = this;
    shown.forEach((lane, index) => {
      const y = view.y(lane);
      pen.fillStyle = colours.band;
      pen.fillRect(view.gutter, y + 1, view.width, ROW - 2);
      Object.assign(pen, { fillStyle: colours.faint, textAlign: "right" });
      pen.fillText(lane.pipe, view.gutter - 8, y + ROW / 2);
      Object.assign(pen, { fillStyle: colours.ink, textAlign: "left" });
      if (lane.core !== shown[index - 1]?.core) pen.fillText(lane.core, 0, y + ROW / 2);
    });
  }

  drawAxis() {
    const { pen, view, colours } = this;
    pen.clearRect(0, 0, view.width, AXIS);
    const least = Math.max(90 / view.scale, 1);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
    Object.assign(pen, { fillStyle: colours.faint, textAlign: "left" });
    pen.fillText("cycle", 0, 9);
    for (let time = Math.ceil(view.from / step) * step; time < view.to; time += step) {
      pen.fillRect(Math.round(view.x(time)), 3, 1, AXIS - 5);
      const [label, x] = [count(time), view.x(time) + 4];
      if (x + pen.measureText(label).width < view.width) pen.fillText(label, x, 9);
    }
  }

  /** Gives the waits that are wide enough for an arrow. */
  drawLane(lane) {
    const { pen, view } = this;
    const { lit, scale, from, gutter } = view;
    const [y, height, width, causes] = [view.y(lane) + 1, ROW - 2, Math.ceil(view.width - gutter), data.causes.length];
    const colours = data.causes.map(({ key }) => this.colours[key]);
    const [shares, hits, waits] = [new Float32Array((width + 2) * causes), new Uint8Array(width + 2), []];
    const isThin = new Uint8Array(width + 2);
    const first = search(lane.length, (index) => lane.end[index] > from);
    for (let index = first; index < lane.length && lane.start[index] < view.to; index++) {
      const left = Math.max((lane.start[index] - from) * scale, 0);
      const right = Math.min((lane.end[index] - from) * scale, width);
      const [cause, isLit] = [lane.cause[index], lit?.[lane.statement[index]]];
      if (right - left < THIN) {
        for (let column = Math.floor(left); column < right; column++) {
          shares[column * causes + cause] += Math.min(right, column + 1) - Math.max(left, column);
          hits[column] = isLit ? cause + 1 : hits[column];
          isThin[column] = 1;
        }
        continue;
      }
      // A wide slice's edge may share a column with thin ones.
      shares[Math.floor(left) * causes + cause] += Math.ceil(left) - left;
      shares[Math.floor(right) * causes + cause] += right % 1;
      pen.globalAlpha = lit && !isLit ? DIMMED : 1;
      pen.fillStyle = colours[cause];
      pen.fillRect(gutter + left, y, right - left - (right - left > 5 ? 0.6 : 0), height);
      if (right - left <= 12 || (lit && !isLit)) continue;
      const slice = new Slice(lane, index);
      if (right - left > 36) this.label(slice, gutter + left + 4, right - left - 8, y + height / 2);
      if (lane.arrow[index]) waits.push(slice);
    }
    for (let column = 0; column < width; column++) {
      if (!isThin[column]) continue;
      pen.globalAlpha = lit && !hits[column] ? DIMMED : 1;
      // Work too brief to fill a pixel still shows, as a sliver.
      for (let cause = 0, floor = y + height; cause < causes && floor > y; cause++) {
        const share = hits[column] ? +(hits[column] === cause + 1) : shares[column * causes + cause];
        if (!share) continue;
        const tall = Math.min(Math.max(share * height, cause ? 0 : 1), floor - y);
        pen.fillStyle = colours[cause];
        pen.fillRect(gutter + column, (floor -= tall), 1, tall);
      }
    }
    pen.globalAlpha = 1;
    return waits;
  }

  label(slice, x, room, y) {
    const { cause, name } = slice;
    const text = cause.key === "work" ? name : cause.isBusy ? cause.name : slice.text;
    const fitting = Math.floor((room / this.pen.measureText(text).width) * text.length);
    this.pen.fillStyle = this.inks[slice.lane.cause[slice.index]];
    this.pen.fillText(fitting < text.length ? `${text.slice(0, fitting - 2)}…` : text, x, y + 0.5);
  }

  drawPath(shown) {
    const [{ pen, view }, spans] = [this, data.pathSpans];
    let [lastLane, lastX] = [null, 0];
    pen.fillStyle = this.colours.path;
    for (let index = search(spans.length, (index) => spans[index][2] > view.from * data.ticks); spans[index]; index++) {
      const lane = lanes[spans[index][0]];
      const [left, right] = spans[index].slice(1).map((ticks) => view.x(ticks / data.ticks));
      if (left > view.width) break;
      if (!shown.has(lane) || (lane === lastLane && right < lastX + 1)) continue;
      const start = Math.max(left, view.gutter);
      pen.fillRect(start, view.y(lane) + ROW - 3, Math.min(right, view.width) - start, 2);
      [lastLane, lastX] = [lane, right];
    }
  }

  outline({ lane, start, end }, colour) {
    const { pen, view } = this;
    const [left, right] = [Math.max(view.x(start), 0), Math.min(view.x(end), view.width + 9)];
    Object.assign(pen, { strokeStyle: colour, lineWidth: 2 });
    if (right >= left) pen.strokeRect(left, view.y(lane) + 1, Math.max(right - left, 1), ROW - 2);
  }

  drawWait(slice, colour, weight) {
    const { ending } = slice;
    if (ending) this.arrow(ending.lane, ending.time, slice.lane, slice.end, colour, weight);
  }

  drawFinding(finding, isSelected) {
    const { pen, view, colours } = this;
    const spans = spansOf(finding);
    for (const span of isSelected || spans.length < 2 ? spans : []) this.outline(span, colours.error);
    if (spans.length < 2) return;
    const [first, second] = spans;
    this.arrow(first.lane, middle(first), second.lane, middle(second), colours.error, isSelected ? 2.5 : 0.8);
    if (!isSelected) return;
    const x = (view.x(middle(first)) + view.x(middle(second))) / 2 + 8;
    const y = (view.y(first.lane) + view.y(second.lane) + ROW) / 2;
    pen.fillRect(x, y - 7, pen.measureText(finding.code).width + 8, 14);
    pen.fillStyle = colours.card;
    pen.fillText(finding.code, x + 4, y);
  }

  arrow(fromLane, fromTime, toLane, toTime, colour, weight) {
    const { pen, view } = this;
    const [x0, y0, x1, y1] = [view.x(fromTime), view.y(fromLane) + ROW / 2, view.x(toTime), view.y(toLane) + ROW / 2];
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
