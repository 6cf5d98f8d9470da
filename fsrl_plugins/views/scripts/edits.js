// The sentences that were corrected or checked: their frames now, undo, and the browser's copy.
// Each has a key of its own in storage, so two tabs of one page do not overwrite each other.

const STORAGE_PREFIX = `fsrl-1:${settings.digest}:`;
const edits = new Map();
const done = [];
const undone = [];
const editEvents = new EventTarget();
const storage = { hasFailed: false, hasUnsavedEdits: false };

const isChecked = (sentence) => edits.has(sentence);
const framesOf = (sentence) => edits.get(sentence) ?? sentence.frames;
const isCorrected = (sentence) =>
  isChecked(sentence) && JSON.stringify(framesOf(sentence)) !== JSON.stringify(sentence.frames);

/** With no `frames`, these sentences are again as the file has them. */
function edit(changed, frames) {
  undone.length = 0;
  done.push(applyStep(changed.map((sentence) => [sentence, frames])));
  announce(changed);
}

/** Returns the step that reverses it. */
function applyStep(step) {
  const reverse = step.map(([sentence]) => [sentence, edits.get(sentence)]);
  for (const [sentence, frames] of step) {
    remember(sentence, frames);
    usingStorage(() => {
      const key = STORAGE_PREFIX + sentence.index;
      if (frames) localStorage.setItem(key, JSON.stringify(frames));
      else localStorage.removeItem(key);
    });
  }
  storage.hasUnsavedEdits = true;
  return reverse;
}

function travel(from, to, verb) {
  const step = from.pop();
  if (!step) return;
  to.push(applyStep(step));
  const changed = step.map(([sentence]) => sentence);
  announce(changed);
  const [{ record, span }] = changed;
  const where = changed.length > 1 ? counted(changed.length, "sentence") : `“${textOf(record, span)}”`;
  notify(`${verb} a change to ${where}`);
}

const undo = () => travel(done, undone, "Undid");
const redo = () => travel(undone, done, "Redid");

function remember(sentence, frames) {
  if (frames) edits.set(sentence, frames);
  else edits.delete(sentence);
}

function announce(changed) {
  editEvents.dispatchEvent(new CustomEvent("change", { detail: changed }));
}

function usingStorage(action) {
  try {
    action();
  } catch (error) {
    storage.hasFailed = true;
    byId("storage-fault").hidden = false;
    byId("storage-cause").textContent = error.name;
  }
}

function restore(key) {
  const sentence = key?.startsWith(STORAGE_PREFIX) && sentences[key.slice(STORAGE_PREFIX.length)];
  if (sentence) usingStorage(() => remember(sentence, JSON.parse(localStorage.getItem(key))));
  return sentence;
}

if (settings.canEdit) {
  usingStorage(() => Object.keys(localStorage).forEach(restore));
  if (edits.size) notify(`Restored your work on ${counted(edits.size, "sentence")}`);
  addEventListener("storage", ({ key }) => {
    const sentence = restore(key);
    if (sentence) announce([sentence]);
  });
  addEventListener("beforeunload", (event) => {
    if (storage.hasFailed && storage.hasUnsavedEdits) event.preventDefault();
  });
}
