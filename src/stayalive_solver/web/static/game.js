// The moves so far, and the place reached in them.

export class Game {
  constructor({ positions, moves, movers }, ply = moves.length) {
    Object.assign(this, { positions, moves, movers, review: null, endedAt: null, playedOnAt: -Infinity });
    this.goTo(ply);
  }

  get position() {
    return this.positions[this.ply];
  }

  get isAtEnd() {
    return this.ply === this.moves.length;
  }

  /** Whether the players agreed to stop in a stand-off here. */
  get isEnded() {
    return this.ply === this.endedAt;
  }

  get record() {
    return [this.positions[0], ...(this.moves.length ? ["moves", ...this.moves] : [])].join(" ");
  }

  goTo(ply) {
    this.ply = Math.max(0, Math.min(this.moves.length, Math.trunc(ply) || 0));
  }

  /** A move that leaves the record replaces the rest of it. */
  add(move, mover, position) {
    if (this.moves[this.ply] !== move) {
      this.moves.splice(this.ply, Infinity, move);
      this.movers.splice(this.ply, Infinity, mover);
      this.positions.splice(this.ply + 1, Infinity, position);
      this.review = this.endedAt = null;
    }
    this.ply += 1;
  }

  /** What follows the # of a link that restores it. */
  get fragment() {
    return new URLSearchParams({ game: this.record, ply: this.ply }).toString();
  }
}
