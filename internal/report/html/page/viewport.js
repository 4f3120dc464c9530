// Panning and zooming by mouse, touch and keyboard.
import { button, h } from "./dom.js";

const [LEAST_ZOOM, MOST_ZOOM, ZOOM_STEP] = [0.005, 4, 1.4];
// In pixels: an arrow key's way, how far a click may slip, and the margin around what is fitted.
// Above and below that is doubled, for the buttons and the legend.
const [PAN_STEP, SLIP, MARGIN] = [80, 4, 24];

/** A window onto a plane. A point of the plane shows at point × zoom + (x, y). */
export class Viewport {
  x = 0;
  y = 0;
  zoom = 1;
  /** Until the reader moves it, the whole plane is kept in view. */
  untouched = true;
  /** @type {Map<number, PointerEvent>} */
  pointers = new Map();
  travel = 0;

  /**
   * @param {HTMLElement} surface
   * @param {{size(): [number, number], moved(): void, pressed?(x: number, y: number): void}} owner
   */
  constructor(surface, owner) {
    this.surface = surface;
    this.owner = owner;
    surface.tabIndex = 0;
    surface.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.scale(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002)), ...this.within(event));
    }, { passive: false });
    surface.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      if (event.isTrusted) surface.setPointerCapture(event.pointerId);
      this.pointers.set(event.pointerId, event);
      this.travel = 0;
    });
    surface.addEventListener("pointermove", (event) => this.drag(event));
    surface.addEventListener("pointercancel", (event) => this.pointers.delete(event.pointerId));
    surface.addEventListener("pointerup", (event) => {
      if (this.pointers.delete(event.pointerId) && this.travel < SLIP) owner.pressed?.(...this.at(event));
    });
    surface.addEventListener("keydown", (event) => this.key(event));
    new ResizeObserver(() => this.settle()).observe(surface);
  }

  settle() {
    if (this.untouched) this.fit();
    else this.owner.moved();
  }

  controls() {
    return h("div", "zoom",
      button({ "aria-label": "Zoom in" }, () => this.scale(ZOOM_STEP), "+"),
      button({ "aria-label": "Zoom out" }, () => this.scale(1 / ZOOM_STEP), "−"),
      button("", () => this.fit(), "Fit"));
  }

  /**
   * @param {MouseEvent} event
   * @returns {[number, number]}
   */
  within(event) {
    const box = this.surface.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  }

  /**
   * Returns the point of the plane under the pointer.
   * @param {MouseEvent} event
   * @returns {[number, number]}
   */
  at(event) {
    const [x, y] = this.within(event);
    return [(x - this.x) / this.zoom, (y - this.y) / this.zoom];
  }

  /** @param {PointerEvent} event */
  drag(event) {
    const before = this.pointers.get(event.pointerId);
    if (!before) return;
    this.pointers.set(event.pointerId, event);
    const [dx, dy] = [event.clientX - before.clientX, event.clientY - before.clientY];
    this.travel += Math.hypot(dx, dy);
    const other = [...this.pointers.values()].find((pointer) => pointer !== event);
    if (!other) return this.pan(dx, dy);
    const apart = (/** @type {PointerEvent} */ from) => Math.hypot(from.clientX - other.clientX, from.clientY - other.clientY) || 1;
    this.scale(apart(event) / apart(before), ...this.within(other));
  }

  /** @param {KeyboardEvent} event */
  key(event) {
    const act = {
      ArrowLeft: () => this.pan(PAN_STEP, 0), ArrowRight: () => this.pan(-PAN_STEP, 0),
      ArrowUp: () => this.pan(0, PAN_STEP), ArrowDown: () => this.pan(0, -PAN_STEP),
      "+": () => this.scale(ZOOM_STEP), "=": () => this.scale(ZOOM_STEP), "-": () => this.scale(1 / ZOOM_STEP), 0: () => this.fit(),
    }[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  pan(dx, dy) {
    [this.x, this.y, this.untouched] = [this.x + dx, this.y + dy, false];
    this.owner.moved();
  }

  /** @param {number} factor */
  scale(factor, x = this.surface.clientWidth / 2, y = this.surface.clientHeight / 2) {
    const by = Math.min(MOST_ZOOM, Math.max(LEAST_ZOOM, this.zoom * factor)) / this.zoom;
    this.zoom *= by;
    this.pan((x - this.x) * (1 - by), (y - this.y) * (1 - by));
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} zoom
   */
  centre(x, y, zoom) {
    this.zoom = zoom;
    this.pan(this.surface.clientWidth / 2 - x * zoom - this.x, this.surface.clientHeight / 2 - y * zoom - this.y);
  }

  fit() {
    const [width, height] = this.owner.size();
    const zoom = Math.min((this.surface.clientWidth - 2 * MARGIN) / width, (this.surface.clientHeight - 4 * MARGIN) / height, 1.25);
    this.centre(width / 2, height / 2, Math.max(LEAST_ZOOM, zoom));
    this.untouched = true;
  }
}
