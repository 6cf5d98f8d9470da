// The selected words of a sentence: a run from the anchor to the cursor, and any that are held.

class WordSelection {
  constructor(sentence) {
    this.record = sentence.record;
    this.words = wordsOf(sentence);
    this.held = new Set();
    this.anchor = this.cursor = 0;
  }

  moveTo(index, extend = false) {
    this.cursor = Math.max(0, Math.min(index, this.words.length - 1));
    if (!extend) this.anchor = this.cursor;
  }

  /** Selects the words of a span, and nothing else. */
  cover(span) {
    this.held.clear();
    this.moveTo(this.words.findIndex((word) => overlap(word, span)));
    this.moveTo(this.words.findLastIndex((word) => overlap(word, span)), true);
  }

  /** Holds the run while another is selected, as for "gave … up"; or lets go of it. */
  toggleHeld() {
    const run = [...this.words.keys()].filter((index) => this.isInRun(index));
    const isHeld = run.every((index) => this.held.has(index));
    for (const index of run) this.held[isHeld ? "delete" : "add"](index);
  }

  isInRun(index) {
    return Math.min(this.anchor, this.cursor) <= index && index <= Math.max(this.anchor, this.cursor);
  }

  has(index) {
    return this.isInRun(index) || this.held.has(index);
  }

  /** One for each stretch of selected words. */
  get spans() {
    const spans = [];
    this.words.forEach(([start, end], index) => {
      if (!this.has(index)) return;
      if (this.has(index - 1)) spans.at(-1)[1] = end;
      else spans.push([start, end]);
    });
    return spans;
  }

  textsIn(spans) {
    return this.words.filter((word) => touches(spans, word)).map((word) => textOf(this.record, word));
  }
}
