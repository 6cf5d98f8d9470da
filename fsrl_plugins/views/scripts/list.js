// The sentences that pass the filters, as cards. Only one page of them is drawn at a time.

const PAGE = 100;
const filters = Object.fromEntries(
  ["search", "frame", "role", "state", "order", "errors"].map((id) => [id, byId(id)]));
const list = { matching: [], first: 0, cards: new Map(), editor: undefined, pattern: undefined };

const filtersFrames = () => filters.frame.value || filters.role.value || filters.errors.checked;

function isWanted(frame) {
  const { frame: { value: name }, role: { value: role }, errors } = filters;
  return (!name || (frame.name ?? "?") === name) &&
    (!role || argumentsOf(frame).some((argument) => argument.role === role)) &&
    (!errors.checked || frame.error || argumentsOf(frame).some(({ error }) => error));
}

/** Beside gold, the frames of one target stand together. */
function shownGroups(sentence) {
  const groups = new Map();
  for (const frame of framesOf(sentence)) {
    const key = settings.hasGold ? `${frame.target}` : frame;
    groups.set(key, [...(groups.get(key) ?? []), frame]);
  }
  return [...groups.values()].filter((frames) => frames.some(isWanted));
}

function lowestScore(sentence) {
  const scored = framesOf(sentence).filter(isWanted).flatMap((frame) => [frame, ...argumentsOf(frame)]);
  return scored.reduce((lowest, { score = 1 }) => Math.min(lowest, score), 1);
}

/** Any case, and any white space for a space: a wrapped line breaks where one would type one. */
function patternOf(query) {
  const escaped = query.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
  return escaped ? new RegExp(`(${escaped})`, "iu") : undefined;
}

function passesFilters(sentence) {
  const { pattern } = list;
  const { record, span } = sentence;
  return (!filters.state.value || isChecked(sentence) === (filters.state.value === "checked")) &&
    (!filtersFrames() || framesOf(sentence).some(isWanted)) &&
    (!pattern || pattern.test(textOf(record, span)) || pattern.test(record.id ?? ""));
}

/** An edit does not call this, so a sentence stays in its place while it is corrected. */
function applyFilters() {
  list.pattern = patternOf(filters.search.value);
  list.matching = sentences.filter(passesFilters);
  if (filters.order.value) {
    const scores = new Map(list.matching.map((sentence) => [sentence, lowestScore(sentence)]));
    list.matching.sort((one, other) => scores.get(one) - scores.get(other));
  }
  turnTo(0);
}

function turnTo(first) {
  const shown = list.matching.slice(first, first + PAGE);
  Object.assign(list, { first, editor: undefined });
  list.cards = new Map(shown.map((sentence) => [sentence, cardView(sentence)]));
  byId("cards").replaceChildren(...list.cards.values());
  byId("count").value = shown.length ? `${first + 1} to ${first + shown.length} of ${list.matching.length}` : "None";
  byId("nothing").hidden = shown.length > 0;
  byId("back").disabled = first === 0;
  byId("next").disabled = byId("more").hidden = first + PAGE >= list.matching.length;
  hideHint();
  scrollTo(0, 0);
}

function textView({ record, span }) {
  const text = textOf(record, span);
  const parts = list.pattern ? text.split(list.pattern) : [text];
  return element("p", { dir: "auto" },
    parts.map((part, index) => (index % 2 ? element("span.found", {}, part) : part)));
}

function headerView(sentence, isOpen) {
  const corrected = isCorrected(sentence);
  const check = corrected
    ? [element("span.done", {}, "✓ Corrected"), button("Revert", () => edit([sentence]))]
    : button(isChecked(sentence) ? "✓ Checked" : "Mark as checked", () => toggleChecked(sentence),
      { className: isChecked(sentence) ? "done" : "", ariaPressed: isChecked(sentence) });
  const toggle = isOpen
    ? button("Close", closeEditor, { key: "Esc" })
    : button("Correct", () => openEditor(sentence));
  return element("header", {},
    element("span.heading", {}, sentence.heading),
    settings.canEdit && element("span.actions", {}, check, toggle));
}

function groupView(sentence, frames) {
  const onclick = () => settings.canEdit && getSelection().isCollapsed && openEditor(sentence, frames[0]);
  return element("section", { onclick }, frames.map((frame) => rowView(sentence, frame)));
}

function cardView(sentence) {
  const isOpen = list.editor?.sentence === sentence;
  const body = isOpen
    ? list.editor.view()
    : [textView(sentence), ...shownGroups(sentence).map((frames) => groupView(sentence, frames))];
  return element(`article.${isOpen ? "open" : ""}.${isChecked(sentence) ? "checked" : ""}`,
    { tabIndex: 0, sentence }, headerView(sentence, isOpen), body);
}

function redraw(sentence) {
  const old = list.cards.get(sentence);
  if (!old) return;
  const hadFocus = old.contains(document.activeElement);
  list.cards.set(sentence, cardView(sentence));
  old.replaceWith(list.cards.get(sentence));
  hideHint();
  if (hadFocus) focusCard(sentence);
}

function focusCard(sentence) {
  const card = list.cards.get(sentence);
  (card.querySelector(".words") ?? card).focus({ preventScroll: true });
}

function openEditor(sentence, frame = shownGroups(sentence)[0]?.[0]) {
  // Closing a card above this one must not move it from under the pointer.
  const top = () => list.cards.get(sentence).getBoundingClientRect().top;
  const before = top();
  closeEditor();
  list.editor = new Editor(sentence, frame, () => redraw(sentence));
  redraw(sentence);
  scrollBy(0, top() - before);
  focusCard(sentence);
}

function closeEditor() {
  const sentence = list.editor?.sentence;
  list.editor = undefined;
  redraw(sentence);
}

/** A correction is not lost to this: only Revert and Undo take one back. */
function toggleChecked(sentence) {
  if (!isCorrected(sentence)) edit([sentence], isChecked(sentence) ? undefined : sentence.frames);
}

/** Goes to the sentence so many after this one, turning the page if need be. */
function stepSentence(sentence, step) {
  const index = sentence ? list.matching.indexOf(sentence) + step : list.first;
  const next = list.matching[index];
  if (!next) return;
  const wasOpen = Boolean(list.editor);
  if (!list.cards.has(next)) turnTo(index - (index % PAGE));
  if (wasOpen) openEditor(next);
  focusCard(next);
  list.cards.get(next).scrollIntoView({ block: "nearest" });
}

/** Adds the names that the menus lack, as after an edit. */
function offerNames(frames) {
  const offer = (menu, names) => {
    const known = [...menu.options].slice(1).map(({ value }) => value);
    const all = new Set([...known, ...names.filter(Boolean)]);
    if (all.size === known.length) return;
    const { value } = menu;
    menu.replaceChildren(menu.options[0], ...[...all].sort().map((name) => new Option(name, name)));
    menu.value = value;
  };
  offer(filters.frame, [settings.frame, ...frames.map(({ name = "?" }) => name)]);
  offer(filters.role, [settings.role, ...frames.flatMap(argumentsOf).map(({ role }) => role)]);
}

editEvents.addEventListener("change", ({ detail: changed }) => {
  changed.forEach(redraw);
  offerNames(changed.flatMap(framesOf));
});
for (const control of Object.values(filters)) control.oninput = applyFilters;
byId("back").onclick = () => turnTo(list.first - PAGE);
byId("next").onclick = byId("more").onclick = () => turnTo(list.first + PAGE);

const bar = document.querySelector("nav");
new ResizeObserver(() => document.documentElement.style.setProperty("--bar", `${bar.offsetHeight}px`)).observe(bar);
document.body.classList.toggle("editable", settings.canEdit);
filters.errors.parentElement.hidden = !settings.hasGold;
filters.order.hidden = !sentences.some(({ frames }) => frames.some(({ score }) => score !== undefined));
offerNames(sentences.flatMap(framesOf));
filters.frame.value = settings.frame ?? "";
filters.role.value = settings.role ?? "";
applyFilters();
