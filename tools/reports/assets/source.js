// The annotated source. A second pane opens when a selection has two places, such as a wait and its set.

const COLUMNS = {
  line: "",
  runs: "How often the line ran",
  scalar: "Cycles of the scalar unit",
  busy: "Busy cycles, summed over the other pipes",
  stalled: "Stalled cycles, summed over all pipes",
  path: "Share of the critical path",
};

const placeOfRow = (row) => ({ chain: [row], row, isAnyCall: true });

class Pane {
  constructor(box, onChoose) {
    this.box = box;
    this.most = data.source.reduce((most, row) => Math.max(most, row.scalar ?? 0, row.busy ?? 0, row.stall ?? 0), 1);
    this.flagged = new Set(data.findings.flatMap(({ marks }) => marks.map(({ at }) => at.row)));
    const body = element("tbody");
    this.rows = data.source.map((row, index) => {
      if (row.file !== data.source[index - 1]?.file) body.append(...this.fileRows(data.files[row.file]));
      return body.appendChild(this.row(row, index, onChoose));
    });
    const heads = Object.entries(COLUMNS).map(([name, title]) => element("th", { className: "number", title }, name));
    box.append(table([element("thead", {}, element("tr", {}, heads, element("th"))), body]));
    this.makeCurrent(0);
    const page = () => Math.max(Math.floor(box.clientHeight / this.rows[0].offsetHeight) - 3, 1);
    const keys = {
      ArrowUp: () => this.step(-1),
      ArrowDown: () => this.step(1),
      PageUp: () => this.step(-page()),
      PageDown: () => this.step(page()),
      Home: () => this.step(-Infinity),
      End: () => this.step(Infinity),
      Enter: () => onChoose(this.current),
      " ": () => onChoose(this.current),
    };
    if (this.rows.length) onKeys(box, keys);
  }

  /** The name stays in view, and the path below it may take as many lines as it needs. */
  fileRows({ name, path }) {
    const row = (className, text) => element("tr", { className }, element("td", { colSpan: 7 }, text));
    return name === path ? [row("file", name)] : [row("file", name), row("path faint", path)];
  }

  row(row, index, onChoose) {
    const { runs, scalar = 0, busy = 0, stall = 0, critical = 0 } = row;
    const heat = (text, share, tint) =>
      element("td", { className: "number heat", style: `--share: ${100 * share}%; --tint: var(--${tint})` }, text);
    const cycles = (value, tint) => heat(value ? count(value) + mark(value) : "", value / this.most, tint);
    const mark = (value) => (value > data.cycles ? "*" : "");
    const node = element(
      "tr",
      { className: (runs ? "ran" : "cold") + (this.flagged.has(index) ? " flagged" : ""), tabIndex: -1 },
      cell(row.line, "number faint"),
      cell(runs === 0 ? "never" : runs && count(runs), "number"),
      cycles(scalar, "work"),
      cycles(busy, "work"),
      row.isHung ? cell("for ever", "number error") : cycles(stall, "barrier"),
      heat(critical >= 0.001 ? percent(critical) : "", critical, "error"),
      cell(row.text, "text"),
    );
    node.onclick = () => onChoose(index);
    node.onfocus = () => this.makeCurrent(index);
    return node;
  }

  /** Tab stops at one row only, and the arrows move on from there. */
  makeCurrent(row) {
    if (!this.rows.length) return;
    this.rows[this.current ?? 0].tabIndex = -1;
    this.rows[(this.current = row)].tabIndex = 0;
  }

  step(by) {
    const row = clamp(this.current + by, 0, this.rows.length - 1);
    this.rows[row].focus({ preventScroll: true });
    this.reveal(row);
  }

  /** Tint a place's chain of calls, and bring its row into view. */
  show(place) {
    for (const node of this.box.querySelectorAll(".picked, .caller")) node.classList.remove("picked", "caller");
    if (!place?.chain.length) return;
    const shown = place.row ?? place.chain[0];
    for (const row of place.chain) this.rows[row].classList.add(row === shown ? "picked" : "caller");
    this.makeCurrent(shown);
    this.reveal(shown);
  }

  reveal(row) {
    const [{ box }, { offsetTop, offsetHeight }] = [this, this.rows[row]];
    const covered = box.querySelector("thead").offsetHeight + box.querySelector(".file").offsetHeight;
    if (offsetTop < box.scrollTop + covered || offsetTop + offsetHeight > box.scrollTop + box.clientHeight) {
      box.scrollTop = offsetTop - covered - Math.max(box.clientHeight - covered - offsetHeight, 0) / 2;
    }
  }
}

class Source {
  constructor(onChoose) {
    this.onChoose = onChoose;
    this.first = new Pane($("source"), onChoose);
    const isLong = ({ busy, stall }) => busy > data.cycles || stall > data.cycles;
    $("overlap").hidden = !data.source.some(isLong);
  }

  show([first, second]) {
    const losesFocus = !second && $("second").contains(document.activeElement);
    $("second").hidden = !second;
    this.first.show(first);
    if (losesFocus) this.first.step(0);
    if (second) this.showSecond(second);
  }

  showSecond(place) {
    this.second ??= new Pane($("second"), this.onChoose);
    this.second.show(place);
  }
}
