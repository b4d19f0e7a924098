"""A report in a browser, with what a reader does to it and sees of it."""

import json
from pathlib import Path

PROBES = Path(__file__).with_name("probes.js").read_text()
COLUMNS = ("line", "runs", "scalar", "busy", "stalled", "path", "text")


class Reader:
    def __init__(self, browser):
        self.browser = browser

    def __call__(self, expression):
        return self.browser(expression)

    def open(self, html):
        self.browser.open(html)
        self(f"{{ {PROBES} }}")

    def texts(self, selector, seen=False):
        """With single spaces. `seen` keeps only those that are on the screen."""
        nodes = f"[...document.querySelectorAll({json.dumps(selector)})]"
        if seen:
            nodes += ".filter(isSeen)"
        return [" ".join(text.split()) for text in self(f"{nodes}.map((node) => node.textContent)")]

    def status(self):
        return self.texts("#status > *")

    def figures(self):
        return dict(zip(self.texts("dt"), self.texts("dd"), strict=True))

    def rows(self):
        """Of the source, by their text."""
        cells = "[...row.cells].map((cell) => cell.textContent.trim().replace(/ +/g, ' '))"
        rows = self(f"[...document.querySelectorAll('#source .ran, #source .cold')].map((row) => {cells})")
        return {row[-1]: dict(zip(COLUMNS, row, strict=True)) for row in rows}

    def click(self, selector, text=""):
        """Scroll to the first such node that has the text, and click it."""
        x, y = self(f"""{{
            const nodes = [...document.querySelectorAll({json.dumps(selector)})];
            const node = nodes.find((it) => it.textContent.replace(/ +/g, ' ').includes({json.dumps(text)}));
            if (!isSeen(node)) node.scrollIntoView({{ block: 'center' }});
            const {{ left, top, height }} = node.getBoundingClientRect();
            return [left + 6, top + height / 2];
        }}""")
        self.browser.click(x, y)

    def point(self, pipe, cycle, core=""):
        """Where on the screen a pipe is at a cycle."""
        return self(f"""{{
            const lane = lanes.find((it) => it.pipe === '{pipe}' && it.core.startsWith('{core}'));
            const {{ x, y }} = $('canvas').getBoundingClientRect();
            return [x + timeline.x({cycle}), y + timeline.y(lane) + ROW / 2];
        }}""")

    def window(self):
        """The cycles in view."""
        return self("[timeline.from, timeline.to]")

    def columns(self, colour):
        """For each of the timeline's pixels that has one of the page's colours: its x on the screen."""
        return self(f"""{{
            const pen = $('canvas').getContext('2d'), {{ width, height }} = pen.canvas, found = [];
            const wanted = parseInt(timeline.painter.colours['{colour}'].slice(1), 16) * 256 + 255;
            const all = new DataView(pen.getImageData(0, 0, width, height).data.buffer);
            const {{ x }} = pen.canvas.getBoundingClientRect();
            for (let at = 0; at < width * height; at++)
                if (all.getUint32(4 * at) === wanted) found.push(x + at % width);
            return found;
        }}""")

    def pixels(self, colour):
        return len(self.columns(colour))
