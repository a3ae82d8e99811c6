const CELL = 4;

/** The screen as a grid of cells, so that placing a label costs the same however many are placed. */
export class LabelGrid {
  constructor(width, height) {
    this.columns = Math.ceil(width / CELL);
    this.rows = Math.ceil(height / CELL);
    this.taken = new Uint8Array(this.columns * this.rows);
  }

  /** Takes the box around (x, y), and `margin` beyond it, if the box is on the screen and free. */
  claim(x, y, width, height, margin = 0) {
    const cells = (centre, size) => [Math.floor((centre - size / 2) / CELL), Math.ceil((centre + size / 2) / CELL)];
    const [[left, right], [top, bottom]] = [cells(x, width), cells(y, height)];
    if (left < 0 || top < 0 || right > this.columns || bottom > this.rows) return false;
    for (let row = top; row < bottom; row++) {
      for (let column = left; column < right; column++) if (this.taken[row * this.columns + column]) return false;
    }
    const extra = Math.round(margin / CELL);
    for (let row = Math.max(top - extra, 0); row < Math.min(bottom + extra, this.rows); row++) {
      const start = row * this.columns;
      this.taken.fill(1, start + Math.max(left - extra, 0), start + Math.min(right + extra, this.columns));
    }
    return true;
  }
}
