/** Chooses the next turn or failure, from where the reader is. */
export class Jumps {
  /**
   * @param {import("./outline.js").Outline} outline
   * @param {import("./transcript.js").Transcript} transcript
   * @param {import("./landing.js").Landing} landing
   * @param {(goal: import("../../../../../viewer-types").Goal) => void} go
   */
  constructor(outline, transcript, landing, go) {
    this.outline = outline;
    this.transcript = transcript;
    this.place = landing.place;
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

  /** Goes on from the last failure if the reader is still there, else from the top of the screen. After the last comes the first. */
  nextFailure() {
    const failures = this.outline.failures();
    const last = JSON.stringify(this.landing.lastOnScreen());
    const after = failures.findIndex((failure) => JSON.stringify(failure) === last) + 1;
    const earlier = new Set(this.outline.turns.slice(0, Math.max(0, this.turnOnScreen())).map((turn) => turn.turnId));
    const passed =
      after || failures.findLastIndex((failure) => earlier.has(failure.turn) || this.#isAbove(failure)) + 1;
    const goal = failures[passed] ?? failures[0];
    if (goal) this.go(goal);
  }

  /** @param {import("../../../../../viewer-types").Goal} failure */
  #isAbove(failure) {
    const element = failure.call
      ? this.landing.timeline.call(failure)
      : this.landing.timeline.entry(`end ${failure.turn}`);
    if (element) return this.place.offsetOf(element) < 0;
    // A call that is not loaded is above if the end of its turn is loaded.
    const turns = this.transcript.messages().map((message) => message.turnId);
    return (
      Boolean(failure.call) && turns[0] === failure.turn && (this.transcript.atEnd || turns.at(-1) !== failure.turn)
    );
  }
}
