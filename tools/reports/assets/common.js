// The page's data, and small helpers. Users' text only ever becomes text nodes.

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

function drawing(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const wholeNumbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const count = (value) => (value < 10 ? String(+value.toFixed(1)) : wholeNumbers.format(value));
const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
const percent = (share) => `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;
const cell = (content, className = "") => element("td", { className }, content);
const table = (rows) => element("table", {}, rows);
const faint = (text) => element("p", { className: "faint" }, text);
const link = (text, onclick, kind = "") => element("button", { className: `link ${kind}`, onclick }, text);
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

function bytes(size) {
  const unit = size < 1024 ? 0 : Math.min(Math.floor(Math.log2(size) / 10), 3);
  return `${+(size / 1024 ** unit).toPrecision(4)} ${["B", "KiB", "MiB", "GiB"][unit]}`;
}

function legend(causes) {
  const swatch = (key) => element("i", { className: "swatch", style: `background: var(--${key})` });
  return causes.map(({ key, name }) => element("span", {}, swatch(key), name));
}

/** The first index below `length` at which `isPast` holds, given that it holds from there on. */
function search(length, isPast) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

function showTip(event, lines) {
  const tip = $("tip");
  tip.hidden = !lines;
  if (!lines) return;
  tip.replaceChildren(...lines.filter(Boolean).map((line, index) => element(index ? "p" : "b", {}, line)));
  const [x, y] = [event.clientX + 14, event.clientY + 16];
  tip.style.left = `${clamp(x, 0, innerWidth - 460)}px`;
  tip.style.top = `${y + tip.offsetHeight > innerHeight ? event.clientY - tip.offsetHeight - 8 : y}px`;
}

/** `actions` has a function for some names of keys. Those with a modifier are left to the browser. */
function onKeys(node, actions) {
  node.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  });
}
