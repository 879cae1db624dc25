// Paints a Scene on a canvas, as `ui/timeline/ScenePainter` does in the window.
/* exported Painter */

// As in core/chart/layout/Scene.h.
const Shape = { plain: 0, bar: 1, sketch: 2, hatched: 3, outline: 4, dot: 5, ring: 6 };
const TextStyle = { rowLabel: 0, heading: 1, name: 2, small: 3, centred: 4, right: 5, onBar: 6 };
const paper = 0;

class Painter {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {string[]} inks
   */
  constructor(canvas, inks) {
    const contextOf = (/** @type {HTMLCanvasElement} */ one) =>
      /** @type {CanvasRenderingContext2D} */ (one.getContext("2d"));
    this.pen = contextOf(canvas);
    this.scratch = contextOf(document.createElement("canvas"));
    this.inks = inks;
    this.channels = inks.map((ink) => [1, 3, 5].map((at) => parseInt(ink.slice(at, at + 2), 16)));
  }

  /**
   * @param {number} pixels
   * @param {boolean} isBold
   */
  useFont(pixels, isBold) {
    this.pen.font = `${isBold ? 600 : 400} ${pixels}px Inter, system-ui, sans-serif`;
  }

  letterWidths() {
    this.useFont(12, false);
    return Array.from({ length: 128 }, (_, code) => this.pen.measureText(String.fromCharCode(code)).width);
  }

  /** @param {Layer["strips"][0]} strip */
  strip([[x, y, width, height], columns, fades]) {
    const faint = 0.22;
    const count = columns.length / 2;
    const lines = fades ? 1 : Math.ceil(height);
    if (count < 1 || lines < 1) return;
    const image = new ImageData(count, lines);
    const pixels = new Uint32Array(image.data.buffer);
    for (let column = 0; column < count; column++) {
      const level = columns.charCodeAt(2 * column + 1) - 35;
      if (level === 0) continue;
      const [red, green, blue] = this.channels[columns.charCodeAt(2 * column) - 35];
      const idle = (1 - (level - 1) / 50) * lines;
      for (let line = 0; line < lines; line++) {
        const busy = Math.min(1, Math.max(0, line + 1 - idle));
        const alpha = 255 * (fades ? busy : faint + (1 - faint) * busy);
        pixels[line * count + column] = (alpha << 24) | (blue << 16) | (green << 8) | red;
      }
    }
    const { canvas } = this.scratch;
    if (canvas.width < count || canvas.height < lines) Object.assign(canvas, { width: count, height: lines + 32 });
    this.scratch.putImageData(image, 0, 0);
    this.pen.drawImage(canvas, 0, 0, count, lines, x, y, width, height);
  }

  /** @param {Rect} rect */
  hatch([x, y, width, height]) {
    const { pen } = this;
    pen.save();
    pen.beginPath();
    pen.rect(x, y, width, height);
    pen.clip();
    pen.beginPath();
    for (let from = Math.ceil((x - height) / 6) * 6; from < x + width; from += 6) {
      pen.moveTo(from, y + height);
      pen.lineTo(from + height, y);
    }
    pen.strokeStyle = this.inks[paper];
    pen.lineWidth = 1;
    pen.stroke();
    pen.restore();
  }

  /** @param {Layer["boxes"][0]} box */
  box([[left, y, wholeWidth, height], ink, shape, opacity]) {
    const { pen } = this;
    const x = Math.round(left);
    // A gap keeps bars that touch from reading as one.
    const gap = (shape === Shape.bar || shape === Shape.sketch) && wholeWidth >= 6 ? 1 : 0;
    const width = Math.max(1, Math.round(left + wholeWidth) - x - gap);
    pen.fillStyle = pen.strokeStyle = this.inks[ink];
    pen.lineWidth = 1.4;
    if (shape === Shape.dot || shape === Shape.ring) {
      pen.beginPath();
      pen.ellipse(x + width / 2, y + height / 2, width / 2, height / 2, 0, 0, 2 * Math.PI);
      if (shape === Shape.ring) pen.fillStyle = this.inks[paper];
      pen.fill();
      pen.stroke();
      return;
    }
    const hasEdge = shape === Shape.outline || (shape === Shape.sketch && width >= 5);
    if (hasEdge) pen.strokeRect(x + 0.5, y + 0.5, width - 1, height - 1);
    if (shape === Shape.outline) return;
    pen.globalAlpha = shape !== Shape.sketch ? opacity : hasEdge ? 0.3 : 0.6;
    pen.fillRect(x, y, width, height);
    pen.globalAlpha = 1;
    if (shape === Shape.hatched && width >= 10) this.hatch([x, y, width, height]);
  }

  /** @param {Layer["lines"][0]} line */
  line([x1, y1, x2, y2, ink, dashed]) {
    const { pen } = this;
    pen.strokeStyle = this.inks[ink];
    pen.lineWidth = 1.3;
    pen.setLineDash(dashed ? [5, 3] : []);
    pen.stroke(new Path2D(`M${x1} ${y1}L${x2} ${y2}`));
    pen.setLineDash([]);
  }

  /** @param {Layer["labels"][0]} label */
  label([[x, y, width, height], whole, ink, style, brief]) {
    const { pen } = this;
    const onBar = style === TextStyle.onBar;
    const isRow = style === TextStyle.rowLabel || style === TextStyle.name;
    const isTiny = onBar || style === TextStyle.heading || (isRow && height < 18);
    this.useFont(isTiny ? 11 : isRow ? 13 : 12, style === TextStyle.heading || style === TextStyle.name);
    const room = width - (onBar ? 4 : 0);
    const needed = pen.measureText(whole).width;
    const cut = `${whole.slice(0, Math.max(0, Math.floor((whole.length * room) / needed) - 3))}…`;
    const text = needed <= room ? whole : onBar && room < 90 ? brief : cut;
    const spare = width - pen.measureText(text).width;
    if (spare < 0) return;
    const [red, green, blue] = this.channels[ink];
    const isLight = 0.3 * red + 0.59 * green + 0.11 * blue > 128;
    pen.fillStyle = !onBar ? this.inks[ink] : isLight ? "#141414" : "#fff";
    const share = onBar || style === TextStyle.centred ? 0.5 : style === TextStyle.right ? 1 : 0;
    pen.fillText(text, x + spare * share, y + height / 2 + 0.5);
  }

  /**
   * @param {Layer[]} scene
   * @param {number} width
   * @param {number} height
   */
  paint(scene, width, height) {
    const { pen } = this;
    const scale = window.devicePixelRatio;
    pen.canvas.width = Math.round(width * scale);
    pen.canvas.height = Math.round(height * scale);
    pen.scale(scale, scale);
    pen.textBaseline = "middle";
    pen.imageSmoothingEnabled = false;
    for (const layer of scene) {
      pen.save();
      pen.beginPath();
      pen.rect(...layer.clip);
      pen.clip();
      layer.strips.forEach(this.strip, this);
      layer.boxes.forEach(this.box, this);
      layer.lines.forEach(this.line, this);
      layer.labels.forEach(this.label, this);
      pen.restore();
    }
  }
}
