// Draws the map on a canvas, with less detail the further out it is seen from.
/** @import { Box, Place } from "./types" */
/** @import { Viewport } from "./viewport.js" */
import { run } from "./data.js";
import { Thumbs } from "./thumbs.js";

// The kinds of edge, as the Go side numbers them.
const [PLAIN, WAY, FORK, FAULT] = [0, 1, 2, 3];
// The zoom from which pictures, and then states' names, can be made out, and from which
// arrows between routes join states and not whole routes.
const [PICTURES_FROM, NAMES_FROM, STATES_FROM] = [0.07, 0.33, 0.5];
// More lines of one kind are a fog, and slow.
const MOST_EDGES = 1500;
const CAPTION = 28;
const INKS = ["ground", "sunk", "line", "text", "faint", "accent", "bad", "amber", "good"];

export class Painter {
  chosen = -1;
  hovered = -1;
  allEdges = false;
  /** @type {Set<number> | null} */
  matches = null;
  thumbs = new Thumbs(() => this.redraw());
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
    const focus = this.hovered >= 0 ? this.hovered : this.chosen;
    const [far, strength] = [view.zoom < STATES_FROM, focus >= 0 ? 0.3 : 0.85];
    if (far) this.routeEdges(strength);
    // What passes behind a route shows through it faintly.
    pen.globalAlpha = 0.85;
    for (const { box } of groups) this.box(...box, this.ink.sunk, this.ink.line, 1);
    pen.globalAlpha = 1;
    const { states } = run.map;
    const near = (/** @type {number} */ from, /** @type {number} */ to) => !far || states[from].group === states[to].group;
    if (this.allEdges) this.edges((kind) => kind === PLAIN, this.ink.faint, 0.25);
    for (const [wanted, ink] of this.kinds()) this.edges((kind, from, to) => kind === wanted && near(from, to), ink, wanted === WAY ? strength * 0.7 : strength, wanted === FORK);
    if (focus >= 0) this.edges((_, from, to) => from === focus || to === focus, this.ink.accent, 0.9);
    for (const { route, box } of groups) this.routeName(route, box);
    states.forEach((place, i) => this.shows(...cardOf(place)) && this.card(place, i));
    // When the map was first there to use, in milliseconds since the page was opened.
    canvas.dataset.drawn ??= String(Math.round(performance.now()));
  }

  /** @returns {[kind: number, ink: string][]} */
  kinds() {
    return [[WAY, this.ink.faint], [FORK, this.ink.amber], [FAULT, this.ink.bad]];
  }

  /**
   * Writes a route's name in a size that can be read, and as much of its end as there is room for.
   * @param {string} route
   * @param {Box} box
   */
  routeName(route, [x, y, width]) {
    const { pen, view: { zoom } } = this;
    const size = Math.min(Math.max(15, 11.5 / zoom), run.map.band * 0.75);
    if (size * zoom < 6) return;
    pen.font = `600 ${size}px system-ui, sans-serif`;
    const room = width - 20;
    const ends = [route, ...[...route.matchAll(/[/?&=#](?=[^/?&=#]{2})/g)].map(({ 0: sign, index }) => (sign === "/" ? `…${route.slice(index)}` : route.slice(index + 1)))];
    const name = ends.find((end) => pen.measureText(end).width <= room) ?? ends[ends.length - 1].replace("…/", "");
    // A name is made smaller before it is cut.
    const shrink = Math.min(1, Math.max(0.7, (0.98 * room) / pen.measureText(name).width));
    this.words(name, x + 14, y + run.map.band / 2, room, `600 ${size * shrink}px`, this.ink.text);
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
    const kept = Math.max(2, Math.floor((text.length * room) / width) - 1);
    pen.fillText(width > room ? `${text.slice(0, kept)}…` : text, x, y, room);
  }

  /**
   * @param {Place} place
   * @param {number} i
   */
  card(place, i) {
    const { pen, ink, view: { zoom } } = this;
    const [width, height] = run.map.card;
    const mark = i === this.chosen || i === this.hovered ? ink.accent : place.findings.length > 0 ? ink.bad : place.forks > 0 ? ink.amber : "";
    pen.globalAlpha = this.matches && !this.matches.has(i) ? 0.2 : 1;
    if (zoom < PICTURES_FROM) {
      pen.fillStyle = mark || (place.start ? ink.good : this.matches?.has(i) ? ink.accent : ink.line);
      pen.fillRect(place.x, place.y, width, height);
    } else {
      this.box(place.x, place.y, width, height, ink.ground, mark || ink.line, !mark ? 1 : zoom < NAMES_FROM ? 2 : 3);
      const [across, down] = [width - 8, height - (zoom < NAMES_FROM ? 8 : CAPTION + 4)];
      const thumb = place.picture && this.thumbs.get(place.picture, across * zoom * devicePixelRatio);
      if (thumb) {
        const scale = Math.min(thumb.width / across, thumb.height / down);
        pen.drawImage(thumb, 0, 0, across * scale, down * scale, place.x + 4, place.y + 4, across, down);
      }
      const font = `500 ${Math.min(24, Math.max(14, 10 / zoom))}px`;
      if (zoom >= NAMES_FROM) this.words(place.label ?? place.title, place.x + 8, place.y + height - CAPTION / 2, width - 16, font, ink.text);
      if (place.findings.length > 0) this.badge(String(place.findings.length), place.x + width - 4, place.y + 4, ink.bad);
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
   * Draws one arrow of each kind between two routes. Of the shortest ways, only a route's first counts.
   * @param {number} opacity
   */
  routeEdges(opacity) {
    const { edges, states, groups } = run.map;
    const first = new Map(states.map((place, i) => /** @type {const} */ ([place.group, i])).reverse());
    for (const [kind, ink] of this.kinds()) {
      /** @type {Map<number, Box[]>} */
      const pairs = new Map();
      for (let i = 0; i < edges.length && pairs.size < MOST_EDGES; i += 3) {
        const [from, to] = [states[edges[i]].group, states[edges[i + 1]].group];
        if (from !== to && edges[i + 2] === kind && (kind !== WAY || first.get(to) === edges[i + 1])) pairs.set(from * groups.length + to, [groups[from].box, groups[to].box]);
      }
      this.arrows([...pairs.values()], ink, opacity, kind === FORK);
    }
  }

  /**
   * @param {(kind: number, from: number, to: number) => boolean} wanted
   * @param {string} ink
   * @param {number} opacity
   */
  edges(wanted, ink, opacity, dashed = false) {
    const { edges, states } = run.map;
    const inView = states.map((place) => this.shows(...cardOf(place)));
    const drawn = [];
    for (let i = 0; i < edges.length && drawn.length < MOST_EDGES; i += 3) {
      const [from, to] = [edges[i], edges[i + 1]];
      if ((inView[from] || inView[to]) && wanted(edges[i + 2], from, to)) drawn.push([cardOf(states[from]), cardOf(states[to])]);
    }
    this.arrows(drawn, ink, opacity, dashed);
  }

  /**
   * @param {Box[][]} pairs
   * @param {string} ink
   * @param {number} opacity
   * @param {boolean} dashed
   */
  arrows(pairs, ink, opacity, dashed) {
    const { pen, view: { zoom } } = this;
    // Many lines are fainter and thinner, so that the states stay in front.
    const crowded = pairs.length > MOST_EDGES / 10;
    [pen.strokeStyle, pen.fillStyle, pen.globalAlpha, pen.lineWidth] = [ink, ink, crowded ? opacity / 2 : opacity, (crowded ? 0.6 : zoom < NAMES_FROM ? 1.1 : 1.5) / zoom];
    pen.setLineDash(dashed ? [6 / zoom, 4 / zoom] : []);
    for (const [from, to] of pairs) this.arrow(from, to);
    pen.setLineDash([]);
    pen.globalAlpha = 1;
  }

  /**
   * @param {Box} from
   * @param {Box} to
   */
  arrow([fromX, fromY, fromWidth, fromHeight], [toX, toY, toWidth, toHeight]) {
    const { pen } = this;
    // Sides are 1 for a box's right and -1 for its left. Arrows back run below those ahead.
    const ahead = toX > fromX + fromWidth;
    const [leaves, enters] = ahead ? [1, -1] : toX + toWidth < fromX ? [-1, 1] : [1, 1];
    const drop = ahead ? 0 : leaves === enters && toY < fromY ? 36 : 18;
    const [x1, y1, x2, y2] = [fromX + (leaves > 0 ? fromWidth : 0), fromY + fromHeight / 2 + drop, toX + (enters > 0 ? toWidth : 0), toY + toHeight / 2 + drop];
    const [bend, head] = [Math.max(44, leaves === enters ? 0 : Math.abs(x2 - x1) / 2.5), Math.min(24, 7 / this.view.zoom)];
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
}

/**
 * @param {Place} place
 * @returns {Box}
 */
function cardOf(place) {
  return [place.x, place.y, ...run.map.card];
}
