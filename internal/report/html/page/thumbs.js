// Small copies of the states' pictures, made a few at a time.
import { pictureSource, run } from "./data.js";

// Thumbnails come in two widths. The large take 0.5 MB each, and more are kept than a
// window shows of that size. The small take 50 kB, and serve up to LARGE_FROM.
const [SMALL, LARGE, LARGE_FROM, MOST_LARGE, MOST_LOADING] = [128, 400, 170, 600, 4];

export class Thumbs {
  /** @type {Map<string, HTMLCanvasElement | null>} */
  small = new Map();
  /** @type {Map<string, HTMLCanvasElement | null>} */
  large = new Map();
  loading = 0;

  /** @param {() => void} arrived */
  constructor(arrived) {
    this.arrived = arrived;
  }

  /**
   * Returns the best copy of a picture that there is, and has one made for the width in pixels.
   * @param {string} name
   * @param {number} width
   */
  get(name, width) {
    const [made, size] = width > LARGE_FROM ? [this.large, LARGE] : [this.small, SMALL];
    if (!made.has(name) && this.loading < MOST_LOADING) this.make(name, made, size);
    return made.get(name) ?? this.large.get(name) ?? this.small.get(name);
  }

  /**
   * @param {string} name
   * @param {Map<string, HTMLCanvasElement | null>} made
   * @param {number} width
   */
  make(name, made, width) {
    if (made === this.large && made.size >= MOST_LARGE) made.delete(made.keys().next().value ?? "");
    made.set(name, null);
    this.loading++;
    const image = new Image();
    image.src = pictureSource(name);
    // A card stands without its picture.
    image.decode().then(() => made.set(name, shrunk(image, width)), () => {}).finally(() => {
      this.loading--;
      this.arrived();
    });
  }
}

/**
 * Returns the top left of a picture, in the shape of a card.
 * @param {HTMLImageElement} image
 * @param {number} width
 */
function shrunk(image, width) {
  const thumb = document.createElement("canvas");
  [thumb.width, thumb.height] = [width, (width * run.map.card[1]) / run.map.card[0]];
  const pen = /** @type {CanvasRenderingContext2D} */ (thumb.getContext("2d"));
  const scale = Math.max(thumb.width / image.width, thumb.height / image.height);
  pen.imageSmoothingQuality = "medium";
  pen.drawImage(image, 0, 0, image.width * scale, image.height * scale);
  return thumb;
}
