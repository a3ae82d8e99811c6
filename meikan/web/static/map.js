import { fill, h, languageOf } from "./dom.js";
import { listen } from "./gestures.js";
import { LabelGrid } from "./labels.js";
import { t } from "./words.js";

const MAX_ZOOM = 200;
const MAX_STRETCH = 1.6;
const MOST_NAMES = 160;
const NAMES_TRIED = 1500;
const LABEL_CHARACTERS = 32;
const REACH = 14;
const SETTLED_MS = 250;
const DARK = matchMedia("(prefers-color-scheme: dark)");

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
const shortened = (text) => (text.length > LABEL_CHARACTERS ? `${text.slice(0, LABEL_CHARACTERS)}…` : text);
const squashed = (text) => text.normalize("NFKC").toLowerCase().replace(/\s/g, "");

/** A label avoids the terms of other labels, so its first term tells more than the first of `terms`. */
export const firstTerm = (cluster) => cluster.label.split(", ")[0];

function extentOf(points) {
  const [xs, ys] = ["x", "y"].map((axis) => points.map((point) => point[axis]));
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const [width, height] = [right - left, bottom - top].map((length) => Math.max(length, 0.001));
  return { x: (left + right) / 2, y: (top + bottom) / 2, width, height };
}

/** The golden angle keeps hues apart for any number of clusters. */
function colour(cluster, forText = false) {
  const lightness = DARK.matches ? (forText ? 0.85 : 0.68) : forText ? 0.4 : 0.7;
  return `oklch(${lightness} ${forText ? 0.08 : 0.11} ${(250 + cluster * 137.508) % 360})`;
}

/**
 * The map on a canvas. The page and the exported file share it.
 *
 * `view` is [x, y, zoom]: the place at the centre, and 1 for the whole map. A `still` map is only a picture.
 */
export class ResearcherMap {
  constructor({ points, clusters }, { still = false, view, onView, onPick } = {}) {
    Object.assign(this, { points, still, onView, onPick, lit: [], labels: [], width: 0, height: 0 });
    this.clusters = [...clusters].sort((a, b) => b.researchers - a.researchers);
    this.members = new Map(points.map((point) => [point.cluster, []]));
    for (const point of points) this.members.get(point.cluster).push(point);
    this.extent = extentOf(points);
    this.view = view?.length === 3 && view.every(Number.isFinite) ? view : [this.extent.x, this.extent.y, 1];
    this.view[2] = clamp(this.view[2], 1, MAX_ZOOM);
    this.widths = new Map();
    const role = still ? { "aria-hidden": "true" } : { tabindex: 0, role: "application", "aria-label": t("mapKeys") };
    this.canvas = h("canvas", { ...role, lang: "ja" });
    this.tip = h("div.tip", { role: "status", hidden: true });
    this.element = h("div.map", {}, this.canvas, !still && [this.tip, this.buttons()]);
    if (!still) listen(this.canvas, this);
    new ResizeObserver(() => this.resize()).observe(this.element);
  }

  buttons() {
    const button = (sign, key, onclick) => h("button", { type: "button", "aria-label": t(key), title: t(key), onclick }, sign);
    return h(
      "div.zoom",
      {},
      button("+", "zoomIn", () => this.zoom(1.6)),
      button("−", "zoomOut", () => this.zoom(1 / 1.6)),
      button("□", "zoomAll", () => this.reset()),
    );
  }

  resize() {
    ({ clientWidth: this.width, clientHeight: this.height } = this.element);
    this.ratio = Math.min(devicePixelRatio, 2);
    this.canvas.width = this.width * this.ratio;
    this.canvas.height = this.height * this.ratio;
    this.draw();
  }

  /** Pixels for one unit, across and down. t-SNE's distances are rough, so a mild stretch loses nothing. */
  scales() {
    const fits = [this.width / this.extent.width, this.height / this.extent.height];
    return fits.map((fit) => 0.88 * Math.min(fit, MAX_STRETCH * Math.min(...fits)) * this.view[2]);
  }

  projection() {
    const [[across, down], [x, y]] = [this.scales(), this.view];
    return [(point) => this.width / 2 + (point.x - x) * across, (point) => this.height / 2 + (point.y - y) * down];
  }

  moveTo(x, y, zoom) {
    this.view = [clamp(x, 0, 1), clamp(y, 0, 1), clamp(zoom, 1, MAX_ZOOM)];
    this.hover(null);
    this.redraw();
    clearTimeout(this.settling);
    this.settling = setTimeout(() => this.report(), SETTLED_MS);
  }

  report() {
    if (this.element.isConnected) this.onView?.(this.view.map((value) => +value.toFixed(4)));
  }

  pan(dx, dy) {
    const [[across, down], [x, y, zoom]] = [this.scales(), this.view];
    this.moveTo(x - dx / across, y - dy / down, zoom);
  }

  zoom(factor, px = this.width / 2, py = this.height / 2) {
    const [[across, down], [x, y, zoom]] = [this.scales(), this.view];
    const next = clamp(zoom * factor, 1, MAX_ZOOM);
    const share = 1 - zoom / next;
    this.moveTo(x + ((px - this.width / 2) / across) * share, y + ((py - this.height / 2) / down) * share, next);
  }

  reset() {
    this.moveTo(this.extent.x, this.extent.y, 1);
  }

  /** Brings some points into view, with enough around them to tell where they are. */
  frame(points) {
    const { x, y, width, height } = extentOf(points);
    const closest = Math.sqrt(this.points.length) / 12;
    const zoom = Math.min((0.8 * this.extent.width) / width, (0.8 * this.extent.height) / height, closest);
    if (zoom < 1.2) this.reset();
    else this.moveTo(x, y, zoom);
  }

  /** Lights these people up, and gives those of them who are on the map. */
  light(ids) {
    this.byId ??= new Map(this.points.map((point) => [point.researcher_id, point]));
    this.lit = ids.map((id) => this.byId.get(id)).filter(Boolean);
    this.redraw();
    return this.lit;
  }

  named(text) {
    const wanted = squashed(text);
    const found = wanted ? this.points.filter((point) => squashed(point.name).includes(wanted)) : [];
    const ids = (points) => points.slice(0, MOST_NAMES).map((point) => point.researcher_id);
    return { whole: ids(found.filter((point) => squashed(point.name) === wanted)), partly: ids(found) };
  }

  nearest(x, y, reach = REACH) {
    const label = this.labels.find((box) => Math.abs(box.x - x) < box.width / 2 && Math.abs(box.y - y) < 8);
    if (label && reach === REACH) return label.point;
    const [px, py] = this.projection();
    let [best, least] = [null, reach ** 2];
    for (const points of [this.lit, this.points]) {
      for (const point of points) {
        const distance = (px(point) - x) ** 2 + (py(point) - y) ** 2;
        if (distance < least) [best, least] = [point, distance];
      }
      if (best && reach === REACH) break;
    }
    return best;
  }

  hover(point) {
    this.tip.hidden = !point;
    this.canvas.classList.toggle("pointing", !!point);
    if (!point) return;
    const topic = this.clusters.find(({ cluster }) => cluster === point.cluster)?.label;
    const detail = [t("paperCount", point.papers), topic].filter(Boolean).join(" · ");
    fill(this.tip, h("b", { lang: languageOf(point.name) }, point.name), h("span", {}, detail));
    const [[px, py], { offsetWidth, offsetHeight }] = [this.projection(), this.tip];
    const left = clamp(px(point) - offsetWidth / 2, 4, this.width - offsetWidth - 4);
    const top = py(point) > offsetHeight + 14 ? py(point) - offsetHeight - 10 : py(point) + 12;
    this.tip.style.translate = `${left}px ${top}px`;
  }

  pick(point) {
    this.hover(point);
    if (!point) return;
    this.report();
    this.onPick?.(point);
  }

  redraw() {
    this.pending ||= requestAnimationFrame(() => {
      this.pending = 0;
      this.draw();
    });
  }

  draw() {
    if (!this.width || !this.height) return;
    const pen = this.canvas.getContext("2d");
    const style = getComputedStyle(this.element);
    const [paper, ink, muted, hot] = ["card", "ink", "muted", "hot"].map((name) => style.getPropertyValue(`--${name}`));
    this.theme = { paper, ink, muted, hot, font: style.fontFamily };
    pen.setTransform(this.ratio, 0, 0, this.ratio, 0, 0);
    pen.clearRect(0, 0, this.width, this.height);
    this.drawPoints(pen);
    this.drawLabels(pen);
  }

  drawPoints(pen) {
    const [px, py] = this.projection();
    const spacing = Math.min(...this.scales()) / Math.sqrt(this.points.length);
    const size = clamp(spacing * 0.13, this.points.length > 5000 ? 0.55 : 0.9, 3.2);
    const disc = (x, y, radius) => {
      pen.beginPath();
      pen.arc(x, y, radius, 0, 2 * Math.PI);
      pen.fill();
    };
    pen.globalAlpha = this.lit.length ? 0.42 : 0.75;
    for (const [cluster, members] of this.members) {
      pen.fillStyle = colour(cluster);
      for (const point of members) {
        const [x, y] = [px(point), py(point)];
        if (x < -9 || y < -9 || x > this.width + 9 || y > this.height + 9) continue;
        const radius = size * Math.min(point.papers ** 0.25, 2.6);
        // Squares are several times cheaper, and at this size nobody can tell.
        if (radius < 1.6) pen.fillRect(x - radius, y - radius, 1.8 * radius, 1.8 * radius);
        else disc(x, y, radius);
      }
    }
    Object.assign(pen, { globalAlpha: 1, fillStyle: this.theme.hot, strokeStyle: this.theme.paper, lineWidth: 1.5 });
    for (const point of this.lit) {
      disc(px(point), py(point), this.still ? 4.5 : 6);
      pen.stroke();
    }
  }

  drawLabels(pen) {
    const [px, py] = this.projection();
    const grid = new LabelGrid(this.width, this.height);
    const small = this.width < 500;
    let font;
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 3.5 });
    const setFont = (weight, size) => (pen.font = font = `${weight} ${size}px ${this.theme.font}`);
    const measure = (text) => {
      if (!this.widths.has(font + text)) this.widths.set(font + text, pen.measureText(text).width);
      return this.widths.get(font + text);
    };
    const write = (text, x, y, fillStyle) => {
      pen.fillStyle = fillStyle;
      pen.strokeText(text, x, y);
      pen.fillText(text, x, y);
    };
    const visible = (point) => px(point) > 0 && py(point) > 0 && px(point) < this.width && py(point) < this.height;
    const name = (point, offsets, margin, fillStyle) => {
      const text = shortened(point.name);
      const width = measure(text);
      for (const [side, dy] of offsets) {
        const [x, y] = [px(point) + side * (width / 2 + 11), py(point) + dy];
        if (!grid.claim(x, y, width, 12, margin)) continue;
        write(text, x, y, fillStyle);
        return this.labels.push({ point, x, y, width });
      }
    };

    this.labels = [];
    const lit = this.lit.filter(visible);
    for (const point of lit) grid.claim(px(point), py(point), 6, 6);
    if (!this.still) {
      grid.claim(this.width - 30, this.height - 70, 36, 116); // The zoom buttons lie here.
      setFont(600, 13);
      for (const point of lit) name(point, [[1, 0], [-1, 0], [0, -17], [0, 17]], 0, this.theme.ink);
    }
    setFont(600, small ? (this.still ? 10.5 : 12) : 14);
    for (const cluster of this.clusters.filter(visible)) {
      const text = shortened(small ? firstTerm(cluster) : cluster.label);
      const width = measure(text);
      const x = clamp(px(cluster), width / 2 + 6, this.width - width / 2 - 6);
      const margin = this.still ? 10 : 6;
      const y = [0, -18, 18].map((dy) => py(cluster) + dy).find((each) => grid.claim(x, each, width, 16, margin));
      if (y) write(text, x, y, colour(cluster.cluster, true));
    }
    if (this.still) return;
    // Names come as room for them does, so that the whole map of a large field shows only its topics.
    const [across, down] = this.scales();
    const room = (across * down) / this.points.length;
    if (room < 250) return;
    setFont(400, 12);
    const [named, margin] = [new Set(lit), room < 3000 ? 16 : 4];
    for (const point of this.points.filter(visible).slice(0, NAMES_TRIED)) {
      if (this.labels.length >= MOST_NAMES) break;
      if (!named.has(point)) name(point, [[0, -13], [0, 13]], margin, this.theme.muted);
    }
  }
}

/** The clusters, as buttons that zoom to them. */
export function topicList(map) {
  const item = (cluster) => {
    const dot = h("span.dot");
    dot.style.background = colour(cluster.cluster);
    const onclick = () => {
      const distance = (point) => Math.hypot(point.x - cluster.x, point.y - cluster.y);
      const members = [...(map.members.get(cluster.cluster) ?? [])].sort((a, b) => distance(a) - distance(b));
      map.frame([cluster, ...members.slice(0, Math.ceil(0.9 * members.length))]);
      map.element.scrollIntoView({ block: "nearest" });
    };
    const label = h("span.label", { lang: languageOf(cluster.label) }, cluster.label);
    const properties = { type: "button", title: cluster.terms.join(", "), onclick };
    return h("li", {}, h("button", properties, dot, label, h("span.meta", {}, `${cluster.researchers}`)));
  };
  const labelled = map.clusters.filter((cluster) => cluster.label);
  return labelled.length > 0 && [h("h2", {}, t("topics")), h("ul.clusters", {}, labelled.map(item))];
}
