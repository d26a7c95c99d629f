// Which part of the map is on the screen. Points are [x, y]: metres in the map frame, or CSS pixels.

const BORDER = 14; // pixels round a map that is fitted
const CLOSEST = 400; // pixels a metre

export class Camera {
  centre = [0, 0];
  scale = 1; // pixels a metre
  size = [1, 1];
  #bounds = { centre: [0, 0], size: [1, 1] };
  #fitted = true;

  constructor(onChange) {
    this.onChange = onChange;
  }

  toScreen([x, y]) {
    return [
      this.size[0] / 2 + (x - this.centre[0]) * this.scale,
      this.size[1] / 2 - (y - this.centre[1]) * this.scale,
    ];
  }

  toMap([x, y]) {
    return [
      this.centre[0] + (x - this.size[0] / 2) / this.scale,
      this.centre[1] - (y - this.size[1] / 2) / this.scale,
    ];
  }

  // A view that the operator chose lasts for as long as the map keeps its place.
  setBounds(bounds) {
    if (JSON.stringify(bounds) === JSON.stringify(this.#bounds)) return;
    this.#bounds = bounds;
    this.fit();
  }

  resize(size) {
    this.size = size;
    if (this.#fitted) this.fit();
    else this.onChange();
  }

  fit() {
    [this.centre, this.scale, this.#fitted] = [this.#bounds.centre, this.#fittedScale(), true];
    this.onChange();
  }

  // Zoom by a factor, and bring what was at one pixel to another.
  move(from, to, factor = 1) {
    const held = this.toMap(from);
    this.scale = Math.max(this.#fittedScale() / 2, Math.min(this.scale * factor, CLOSEST));
    const there = this.toMap(to);
    this.centre = this.centre.map((value, axis) => value + held[axis] - there[axis]);
    this.#fitted = false;
    this.onChange();
  }

  #fittedScale() {
    const scales = this.size.map((pixels, axis) => (pixels - 2 * BORDER) / this.#bounds.size[axis]);
    return Math.max(Math.min(...scales), 1e-3);
  }
}
