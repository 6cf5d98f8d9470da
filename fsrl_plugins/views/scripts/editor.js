// Corrects one sentence. Roles go to its `active` frame, whose spans colour the words.

const MOST_ROLE_BUTTONS = 8;

class Editor {
  constructor(sentence, frame, redraw) {
    Object.assign(this, { sentence, redraw, selection: new WordSelection(sentence) });
    this.activate(frame ? this.frames.indexOf(frame) : 0);
  }

  get frames() {
    return framesOf(this.sentence);
  }

  /** Undo may have taken away the one that was active. */
  get frame() {
    return this.frames[this.active] ?? this.frames.at(-1);
  }

  get selectedText() {
    return targetText(this.sentence.record, this.selection.spans);
  }

  activate(index) {
    this.active = Math.max(0, Math.min(index, this.frames.length - 1));
    if (this.frame) this.selection.cover(this.frame.target[0]);
  }

  stepFrame(step) {
    this.activate(this.frames.indexOf(this.frame) + step);
    this.redraw();
  }

  stepWord(step, extend) {
    this.selection.moveTo(this.selection.cursor + step, extend);
    this.paintSelection();
  }

  hold() {
    this.selection.toggleHeld();
    this.paintSelection();
  }

  /** Puts `changed` in the place of `frame`, or with none removes it. */
  replace(frame, changed) {
    this.selection.held.clear();
    edit([this.sentence], this.frames.flatMap((each) => (each === frame ? changed ?? [] : each)));
  }

  pickFrame(target, tasks, onPick) {
    pick({
      title: `The frame of “${targetText(this.sentence.record, target)}”`,
      absent: "No such frame. To offer frames of your own, make the page with --lexicon.",
      search: frameOptions(tasks, this.selection.textsIn(target)),
      onPick,
    });
  }

  /** Words that are a target already get the new frame in place of their own. */
  addTarget() {
    const target = this.selection.spans;
    this.pickFrame(target, [...lexicons.keys()], ({ name, task }) => {
      const same = this.frames.find((each) => taskOf(each) === task && `${each.target}` === `${target}`);
      const added = same ?? newFrame(target, name, task);
      const frames = same ? this.frames : [...this.frames, added];
      if (!same) frames.sort((one, other) => bySpan(one.target[0], other.target[0]));
      this.active = frames.indexOf(added);
      this.selection.held.clear();
      if (same) this.rename(same, name);
      else edit([this.sentence], frames);
    });
  }

  changeFrame() {
    const { frame } = this;
    if (!frame || !lexicons.has(taskOf(frame))) return;
    this.pickFrame(frame.target, [taskOf(frame)], ({ name }) => this.rename(frame, name));
  }

  rename(frame, name) {
    const changed = name === frame.name ? frame : renamed(frame, name);
    const names = (one) => argumentsOf(one).map(({ role }) => role);
    const lost = new Set(names(frame).filter((role) => !names(changed).includes(role)));
    this.replace(frame, changed);
    if (lost.size) notify(`Removed the roles that ${name} lacks: ${[...lost].join(", ")}`);
  }

  removeTarget() {
    if (this.frame) this.replace(this.frame);
  }

  pickRole() {
    if (!this.frame?.name) return notify("A role needs a frame: first make a target and pick its frame");
    pick({
      title: `The role of “${this.selectedText}” in ${this.frame.name}`,
      absent: `${this.frame.name} has no such role.`,
      search: roleOptions(this.frame),
      onPick: ({ name }) => this.giveRole(name),
    });
  }

  giveRole(role) {
    this.replace(this.frame, withRole(this.frame, role, this.selection.spans));
  }

  removeRoles() {
    const { frame, selection: { spans } } = this;
    if (frame?.arguments?.some(({ span }) => touches(spans, span))) {
      this.replace(frame, withoutRolesAt(frame, spans));
    }
  }

  wordView(word, index) {
    const isTarget = this.frame && touches(this.frame.target, word);
    return element(`span.word.${isTarget ? "target" : ""}`, { id: `word-${index}`, role: "option" },
      textOf(this.sentence.record, word));
  }

  /** The words, with those of each argument gathered above its role. */
  runViews() {
    const runs = [];
    this.selection.words.forEach((word, index) => {
      const argument = this.frame?.arguments?.find(({ span }) => overlap(span, word));
      if (!argument || argument !== runs.at(-1)?.argument) runs.push({ argument, views: [] });
      runs.at(-1).views.push(this.wordViews[index]);
    });
    return runs.map(({ argument, views }) =>
      element(argument ? "mark.run" : "span.run", { role: "group", style: argument && colourOf(argument.role) },
        element("span", {}, views), element("small", {}, argument?.role)));
  }

  /** Dragging selects a run. With Shift a click extends it, and with Ctrl or ⌘ starts another. */
  onPointer(event) {
    const word = document.elementFromPoint(event.clientX, event.clientY)?.closest(".word");
    const isPress = event.type === "pointerdown";
    if (isPress) this.isDragging = Boolean(word);
    if (!word || event.buttons !== 1 || !this.isDragging) return;
    if (isPress && (event.ctrlKey || event.metaKey)) this.selection.toggleHeld();
    this.selection.moveTo(this.wordViews.indexOf(word), !isPress || event.shiftKey);
    this.paintSelection();
  }

  paintSelection() {
    this.wordViews.forEach((view, index) => {
      view.ariaSelected = this.selection.has(index);
      view.classList.toggle("held", this.selection.held.has(index));
    });
    this.wordsView.setAttribute("aria-activedescendant", `word-${this.selection.cursor}`);
    this.selectedView.textContent = `“${this.selectedText}”`;
  }

  targetTools() {
    this.selectedView = element("span.selected");
    return element("div.tools", {},
      button("New target…", () => this.addTarget(), { key: "T" }),
      button("Hold", () => this.hold(),
        { key: "Space", title: "Keep these words selected while you select others, as for “gave … up”" }),
      this.selectedView);
  }

  roleTools() {
    const roles = rolesOf(this.frame).filter((role) => !role.isShared).slice(0, MOST_ROLE_BUTTONS);
    const label = ({ name, definition }) =>
      (taskOf(this.frame) === "propbank" ? `${name} ${definition}` : name);
    return element("div.tools", {},
      element("span", {}, `Role in ${this.frame.name}:`),
      roles.map((role) => button(label(role), () => this.giveRole(role.name),
        { className: "role", style: colourOf(role.name), title: role.definition })),
      button("All roles…", () => this.pickRole(), { key: "R" }));
  }

  frameView(frame, index) {
    if (frame !== this.frame) {
      const onclick = () => this.stepFrame(index - this.frames.indexOf(this.frame));
      return element("section", { onclick }, rowView(this.sentence, frame));
    }
    return element("section.active", { ariaCurrent: "true" },
      rowView(this.sentence, frame, (argument) => this.replace(frame, withoutArgument(frame, argument))),
      element("div.tools", {},
        button("Change frame…", () => this.changeFrame(), { key: "F" }),
        button("Remove target", () => this.removeTarget(), { key: "X" }),
        !frame.arguments && button("It has no roles", () => this.replace(frame, { ...frame, arguments: [] }))));
  }

  view() {
    this.wordViews = this.selection.words.map((word, index) => this.wordView(word, index));
    const onPointer = (event) => this.onPointer(event);
    this.wordsView = element("div.words", {
      tabIndex: 0, dir: "auto", role: "listbox", ariaMultiSelectable: "true", ariaLabel: "Words",
      onpointerdown: onPointer, onpointermove: onPointer, onpointerup: () => (this.isDragging = false),
    }, this.runViews());
    const bench = element("div.bench", {}, this.wordsView, this.targetTools(), this.frame?.name && this.roleTools());
    this.paintSelection();
    return [bench, ...this.frames.map((frame, index) => this.frameView(frame, index))];
  }
}
