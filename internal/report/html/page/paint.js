// Draws the map on a canvas, with less detail the further out it is seen from.
/** @import { Place } from "./types" */
/** @import { Viewport } from "./viewport.js" */
import { pictureSource, run } from "./data.js";

// The kinds of edge, as the Go side numbers them.
const [PLAIN, WAY, FORK, FAULT] = [0, 1, 2, 3];
// The zoom from which pictures, and then states' names, can be made out.
const [PICTURES_FROM, NAMES_FROM] = [0.16, 0.4];
// More lines of one kind are a fog, and slow.
const MOST_EDGES = 1500;
// A thumbnail takes 0.4 MB. More are kept than a window holds at PICTURES_FROM.
const [THUMB_WIDTH, MOST_THUMBS, MOST_LOADING] = [400, 1200, 4];
const CAPTION = 28;
const INKS = ["ground", "sunk", "line", "text", "faint", "accent", "bad", "warn", "good"];

export class Painter {
  chosen = -1;
  hovered = -1;
  allEdges = false;
  /** @type {Set<number> | null} */
  matches = null;
  /** @type {Map<string, HTMLCanvasElement | null>} */
  thumbs = new Map();
  loading = 0;
  asked = false;
  /** @type {Record<string, string>} */
  ink = {};

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Viewport} view
   */
  constructor(canvas, view) {
    this.canvas = canvas;
    this.view = view;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  }

  redraw() {
    if (this.asked) return;
    this.asked = true;
    requestAnimationFrame(() => {
      this.asked = false;
      if (this.canvas.clientWidth > 0) this.draw();
    });
  }

  draw() {
    const { canvas, pen, view } = this;
    for (const name of INKS) {
      canvas.style.color = `var(--${name})`;
      this.ink[name] = getComputedStyle(canvas).color;
    }
    const ratio = devicePixelRatio;
    [canvas.width, canvas.height] = [canvas.clientWidth * ratio, canvas.clientHeight * ratio];
    pen.setTransform(ratio * view.zoom, 0, 0, ratio * view.zoom, ratio * view.x, ratio * view.y);
    pen.textBaseline = "middle";
    const groups = run.map.groups.filter((group) => this.shows(...group.box));
    for (const { box } of groups) this.box(...box, this.ink.sunk, this.ink.line, 1);
    const focus = this.hovered >= 0 ? this.hovered : this.chosen;
    if (this.allEdges) this.edges((kind) => kind === PLAIN, this.ink.faint, 0.25);
    this.edges((kind) => kind === WAY, this.ink.faint, focus >= 0 ? 0.3 : 0.7);
    this.edges((kind) => kind === FORK, this.ink.warn, focus >= 0 ? 0.3 : 0.9, true);
    this.edges((kind) => kind === FAULT, this.ink.bad, focus >= 0 ? 0.3 : 0.9);
    if (focus >= 0) this.edges((_, from, to) => from === focus || to === focus, this.ink.accent, 0.9);
    run.map.states.forEach((place, i) => this.shows(place.x, place.y, ...run.map.card) && this.card(place, i));
    for (const { route, box: [x, y, width] } of groups) {
      // A route's name keeps its size on the screen for as long as its box has room.
      const size = Math.min(Math.max(15, 11 / view.zoom), Math.max(28, width / 16));
      if (size * view.zoom >= 7) this.words(route, x + 12, y + 40 - Math.max(18, size / 2), width + 20, `600 ${size}px`, this.ink.text);
    }
    // When the map was first there to use, in milliseconds since the page was opened.
    canvas.dataset.drawn ??= String(Math.round(performance.now()));
  }

  /** @param {...number} box */
  shows(...[x, y, width, height]) {
    const { x: left, y: top, zoom } = this.view;
    return (x + width) * zoom + left > 0 && x * zoom + left < this.canvas.clientWidth && (y + height) * zoom + top > 0 && y * zoom + top < this.canvas.clientHeight;
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   * @param {string} fill
   * @param {string} stroke
   * @param {number} thickness on the screen
   */
  box(x, y, width, height, fill, stroke, thickness) {
    const { pen } = this;
    pen.beginPath();
    pen.roundRect(x, y, width, height, 8);
    [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [fill, stroke, thickness / this.view.zoom];
    pen.fill();
    pen.stroke();
  }

  /**
   * @param {string} text
   * @param {number} x
   * @param {number} y
   * @param {number} room
   * @param {string} font
   * @param {string} ink
   */
  words(text, x, y, room, font, ink) {
    const { pen } = this;
    [pen.font, pen.fillStyle] = [`${font} system-ui, sans-serif`, ink];
    const width = pen.measureText(text).width;
    // Routes and titles that start alike are told apart by their ends.
    const kept = Math.max(2, Math.floor((text.length * room) / width) - 1);
    pen.fillText(width > room ? `${text.slice(0, kept / 4)}…${text.slice(-Math.ceil((3 * kept) / 4))}` : text, x, y, room);
  }

  /**
   * @param {Place} place
   * @param {number} i
   */
  card(place, i) {
    const { pen, ink, view: { zoom } } = this;
    const [width, height] = run.map.card;
    const mark = i === this.chosen || i === this.hovered ? ink.accent : place.faults.length > 0 ? ink.bad : place.forks > 0 ? ink.warn : "";
    pen.globalAlpha = this.matches && !this.matches.has(i) ? 0.2 : 1;
    if (zoom < PICTURES_FROM) {
      pen.fillStyle = mark || (place.start ? ink.good : this.matches?.has(i) ? ink.accent : ink.faint);
      pen.fillRect(place.x, place.y, width, height);
    } else {
      this.box(place.x, place.y, width, height, ink.ground, mark || ink.line, mark ? 3 : 1);
      const thumb = place.picture && this.thumb(place.picture);
      if (thumb) pen.drawImage(thumb, place.x + 4, place.y + 4, width - 8, height - CAPTION - 4);
      if (zoom >= NAMES_FROM) this.words(place.label ?? place.title, place.x + 8, place.y + height - CAPTION / 2, width - 16, "500 14px", ink.text);
      if (place.faults.length > 0) this.badge(String(place.faults.length), place.x + width - 4, place.y + 4, ink.bad);
      if (place.start) this.badge("▶", place.x + 4, place.y + 4, ink.good);
    }
    pen.globalAlpha = 1;
  }

  /**
   * @param {string} text
   * @param {number} x
   * @param {number} y
   * @param {string} ink
   */
  badge(text, x, y, ink) {
    const { pen } = this;
    const radius = Math.min(24, Math.max(11, 8 / this.view.zoom));
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    [pen.fillStyle, pen.textAlign] = [ink, "center"];
    pen.fill();
    this.words(text, x, y + 1, 2 * radius, `700 ${radius * 1.2}px`, this.ink.ground);
    pen.textAlign = "start";
  }

  /**
   * @param {(kind: number, from: number, to: number) => boolean} wanted
   * @param {string} ink
   * @param {number} opacity
   */
  edges(wanted, ink, opacity, dashed = false) {
    const { pen, view: { zoom } } = this;
    const { edges, states, card } = run.map;
    const inView = states.map((place) => this.shows(place.x, place.y, ...card));
    const drawn = [];
    for (let i = 0; i < edges.length && drawn.length < MOST_EDGES; i += 3) {
      const [from, to] = [edges[i], edges[i + 1]];
      if ((inView[from] || inView[to]) && wanted(edges[i + 2], from, to)) drawn.push([states[from], states[to]]);
    }
    // Many lines are fainter and thinner, so that the states stay in front.
    const crowded = drawn.length > MOST_EDGES / 10;
    [pen.strokeStyle, pen.fillStyle, pen.globalAlpha, pen.lineWidth] = [ink, ink, crowded ? opacity / 3 : opacity, (crowded ? 0.6 : 1.5) / zoom];
    pen.setLineDash(dashed ? [6 / zoom, 4 / zoom] : []);
    for (const [from, to] of drawn) this.arrow(from, to);
    pen.setLineDash([]);
    pen.globalAlpha = 1;
  }

  /**
   * @param {Place} from
   * @param {Place} to
   */
  arrow(from, to) {
    const { pen } = this;
    const [width, height] = run.map.card;
    // Sides are 1 for a card's right and -1 for its left. Arrows back run below those ahead.
    const ahead = to.x > from.x + width;
    const [leaves, enters] = ahead ? [1, -1] : to.x + width < from.x ? [-1, 1] : [1, 1];
    const drop = height / 2 + (ahead ? 0 : leaves === enters && to.y < from.y ? 36 : 18);
    const [x1, y1, x2, y2] = [from.x + (leaves > 0 ? width : 0), from.y + drop, to.x + (enters > 0 ? width : 0), to.y + drop];
    const [bend, head] = [Math.max(44, Math.abs(x2 - x1) / 2.5), Math.min(24, 7 / this.view.zoom)];
    pen.beginPath();
    pen.moveTo(x1, y1);
    pen.bezierCurveTo(x1 + leaves * bend, y1, x2 + enters * bend, y2, x2 + enters * head, y2);
    pen.stroke();
    if (this.view.zoom < PICTURES_FROM) return;
    pen.beginPath();
    pen.moveTo(x2, y2);
    pen.lineTo(x2 + enters * head, y2 - head / 2);
    pen.lineTo(x2 + enters * head, y2 + head / 2);
    pen.fill();
  }

  /**
   * Returns a small copy of a picture, or nothing while that is being made.
   * @param {string} name
   */
  thumb(name) {
    if (this.thumbs.has(name) || this.loading >= MOST_LOADING) return this.thumbs.get(name);
    if (this.thumbs.size >= MOST_THUMBS && this.view.zoom < NAMES_FROM) return null;
    if (this.thumbs.size >= MOST_THUMBS) this.thumbs.clear();
    this.thumbs.set(name, null);
    this.loading++;
    const image = new Image();
    image.src = pictureSource(name);
    // A card stands without its picture.
    image.decode().then(() => this.thumbs.set(name, shrunk(image)), () => {}).finally(() => {
      this.loading--;
      this.redraw();
    });
    return null;
  }
}

/**
 * Returns the top of a picture, in the shape of a card's.
 * @param {HTMLImageElement} image
 */
function shrunk(image) {
  const [width, height] = run.map.card;
  const thumb = document.createElement("canvas");
  [thumb.width, thumb.height] = [THUMB_WIDTH, (THUMB_WIDTH * (height - CAPTION)) / width];
  const pen = /** @type {CanvasRenderingContext2D} */ (thumb.getContext("2d"));
  const scale = Math.max(thumb.width / image.width, thumb.height / image.height);
  pen.imageSmoothingQuality = "medium";
  pen.drawImage(image, 0, 0, image.width * scale, image.height * scale);
  return thumb;
}
