// Measures a page as its reader sees it. The tests add these to the page that they have opened.

/** Whether the middle of a node's start is on the screen, with nothing over it. */
window.isSeen = (node) => {
  const { left, top, height } = node.getBoundingClientRect();
  return height > 0 && node.contains(document.elementFromPoint(left + 6, top + height / 2));
};

const scratch = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

/** Red, green and blue of some CSS colours, each painted over those before. */
function blend(colours) {
  for (const colour of ["#fff", ...colours]) {
    scratch.fillStyle = colour;
    scratch.fillRect(0, 0, 1, 1);
  }
  return [...scratch.getImageData(0, 0, 1, 1).data].slice(0, 3);
}

/** As WCAG 2 defines it. */
function contrast(ink, backgrounds) {
  const linear = (byte) => (byte / 255 <= 0.04045 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
  const luminance = ([red, green, blue]) => 0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue);
  const [one, other] = [blend([...backgrounds, ink]), blend(backgrounds)].map((it) => luminance(it) + 0.05);
  return Math.max(one / other, other / one);
}

function backgroundsOf(node) {
  if (!node) return [];
  const { backgroundColor, backgroundImage } = getComputedStyle(node);
  const bar = backgroundImage.match(/(color|rgba?)\([^)]*\)/)?.slice(0, 1) ?? [];
  return [...backgroundsOf(node.parentElement), backgroundColor, ...bar];
}

function holdersOfText() {
  const hasText = (node) => [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
  return [...document.body.querySelectorAll("*")].filter((node) => hasText(node) && node.getClientRects().length);
}

/** Each text of the document, with its contrast. */
window.textContrasts = () => {
  const known = new Map();
  return holdersOfText().map((node) => {
    const style = getComputedStyle(node);
    const colours = [node instanceof SVGElement ? style.fill : style.color, backgroundsOf(node)];
    if (!known.has(String(colours))) known.set(String(colours), contrast(...colours));
    return [known.get(String(colours)), node.textContent.slice(0, 40)];
  });
};

/** Each text that `draw` puts on the canvas, with its contrast to the pixel that it starts on. */
window.labelContrasts = (draw) => {
  const [canvas, found] = [document.querySelector("canvas"), []];
  const pen = canvas.getContext("2d");
  pen.fillText = (text, x, y) => {
    if (y >= canvas.height) return;
    const [red, green, blue, alpha] = pen.getImageData(x + 1, y, 1, 1).data;
    const below = [...backgroundsOf(canvas), `rgb(${red} ${green} ${blue} / ${alpha / 255})`];
    found.push([contrast(`color-mix(in srgb, ${pen.fillStyle} ${100 * pen.globalAlpha}%, transparent)`, below), text]);
  };
  draw();
  delete pen.fillText;
  return found;
};

/** The texts that reach past the side of the window or of a box around them, unless an ellipsis says so. */
window.cutOff = () => {
  const isCut = (node) => {
    const range = new Range();
    range.selectNodeContents(node);
    const { left, right } = range.getBoundingClientRect();
    for (let box = node; box; box = box.parentElement) {
      const style = getComputedStyle(box);
      if (style.textOverflow === "ellipsis") return false;
      const edges = box.getBoundingClientRect();
      const bounds = style.overflowX !== "visible" || box.matches("section, html");
      if (bounds && (left < edges.left - 1 || right > edges.right + 1)) return true;
    }
    return false;
  };
  return holdersOfText()
    .filter(isCut)
    .map((node) => node.textContent);
};
