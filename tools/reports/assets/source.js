// The annotated source.

class Source {
  constructor(onChoose) {
    const most = data.source.reduce((most, row) => Math.max(most, row.busy ?? 0, row.stall ?? 0), 1);
    const flagged = new Set(data.findings.flatMap(({ marks }) => marks.map(({ row }) => row)));
    const heat = (text, share, tint) =>
      element("td", { className: "number heat", style: `--share: ${100 * share}%; --tint: var(--${tint})` }, text);
    const heads = ["line", "runs", "busy", "stalled", "path"].map((name) =>
      element("th", { className: "number" }, name),
    );
    const body = element("tbody");
    this.rows = data.source.map((row, index) => {
      if (row.file !== data.source[index - 1]?.file) {
        body.append(element("tr", { className: "file" }, element("td", { colSpan: 6 }, row.file)));
      }
      const { runs, busy = 0, stall = 0, critical = 0 } = row;
      const node = element(
        "tr",
        { className: (runs ? "ran" : "cold") + (flagged.has(index) ? " flagged" : "") },
        cell(row.line, "number faint"),
        cell(runs && count(runs), "number"),
        heat(busy ? count(busy) : "", busy / most, "work"),
        heat(stall ? count(stall) : "", stall / most, "barrier"),
        heat(critical >= 0.001 ? percent(critical) : "", critical, "error"),
        cell(row.text, "text"),
      );
      if (runs) {
        node.onclick = () => onChoose(node.classList.contains("picked") ? null : index);
        node.onpointermove = (event) => showTip(event, [`Line ${row.line}`, ...row.why]);
        node.onpointerleave = (event) => showTip(event, null);
      }
      return body.appendChild(node);
    });
    $("source").append(table([element("thead", {}, element("tr", {}, heads, element("th"))), body]));
    const own = data.source.filter(({ file }) => file === data.source[0].file).map((row) => row.critical ?? 0);
    this.reveal(own.indexOf(Math.max(...own)));
  }

  /** `sources` are the lines that end the wait of those picked. */
  select(picked, sources = []) {
    for (const node of $("source").querySelectorAll(".picked, .source-of"))
      node.classList.remove("picked", "source-of");
    for (const row of sources) this.rows[row].classList.add("source-of");
    for (const row of picked) this.rows[row].classList.add("picked");
    if (picked.length) this.reveal(Math.min(...picked));
  }

  reveal(row) {
    const [box, top] = [$("source"), this.rows[row]?.offsetTop ?? 0];
    if (top < box.scrollTop + 45 || top > box.scrollTop + box.clientHeight - 20)
      box.scrollTop = top - box.clientHeight / 2;
  }
}
