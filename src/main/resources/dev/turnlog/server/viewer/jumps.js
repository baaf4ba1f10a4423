/** Chooses the next turn or failure, from where the reader is. */
export class Jumps {
  /**
   * @param {import("./outline.js").Outline} outline
   * @param {import("./place.js").Place} place
   * @param {import("./landing.js").Landing} landing
   * @param {(goal: import("../../../../../viewer-types").Goal) => void} go
   */
  constructor(outline, place, landing, go) {
    this.outline = outline;
    this.place = place;
    this.landing = landing;
    this.go = go;
  }

  /** Its index in the outline. The last turns cannot be scrolled to the top, so one that was jumped to counts first. */
  turnOnScreen() {
    const turnId =
      this.landing.lastOnScreen()?.turn ?? this.place.fromTop().find((entry) => entry.dataset.turn)?.dataset.turn;
    return this.outline.turns.findIndex((turn) => turn.turnId === turnId);
  }

  /** @param {number} step */
  stepTurn(step) {
    const turn = this.outline.turns[Math.max(0, this.turnOnScreen() + step)];
    if (turn) this.go({ turn: turn.turnId });
  }

  /** Goes on from the last failure if the reader is still there, else from their turn. After the last comes the first. */
  nextFailure() {
    const failures = this.outline.failures();
    const last = JSON.stringify(this.landing.lastOnScreen());
    const after = failures.findIndex((failure) => JSON.stringify(failure) === last) + 1;
    const passed = new Set(this.outline.turns.slice(0, Math.max(0, this.turnOnScreen())).map((turn) => turn.turnId));
    const goal = (after ? failures[after] : failures.find((failure) => !passed.has(failure.turn))) ?? failures[0];
    if (goal) this.go(goal);
  }
}
