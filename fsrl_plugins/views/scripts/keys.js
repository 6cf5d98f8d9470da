// The keyboard. The help dialog in page.html lists these keys.

function commandKeys({ shiftKey }) {
  return { z: shiftKey ? redo : undo, y: redo, s: openSaveDialog };
}

function listKeys(sentence) {
  const canEdit = sentence && settings.canEdit;
  return {
    "/": () => filters.search.focus(),
    "?": () => byId("help").showModal(),
    j: () => stepSentence(sentence, 1),
    k: () => stepSentence(sentence, -1),
    escape: hideHint,
    enter: canEdit && (() => openEditor(sentence)),
    c: canEdit && (() => toggleChecked(sentence)),
  };
}

function editorKeys(editor, { shiftKey }) {
  const forward = editor.wordsView.matches(":dir(rtl)") ? -1 : 1;
  const stepFrame = (step) => () => {
    editor.stepFrame(step);
    document.querySelector("section.active")?.scrollIntoView({ block: "nearest" });
  };
  return {
    arrowleft: () => editor.stepWord(-forward, shiftKey),
    arrowright: () => editor.stepWord(forward, shiftKey),
    home: () => editor.stepWord(-Infinity, shiftKey),
    end: () => editor.stepWord(Infinity, shiftKey),
    arrowup: stepFrame(-1),
    arrowdown: stepFrame(1),
    " ": () => editor.hold(),
    t: () => editor.addTarget(),
    f: () => editor.changeFrame(),
    r: () => editor.pickRole(),
    x: () => editor.removeTarget(),
    delete: () => editor.removeRoles(),
    backspace: () => editor.removeRoles(),
    escape: closeEditor,
    enter: () => {
      if (!isChecked(editor.sentence)) toggleChecked(editor.sentence);
      stepSentence(editor.sentence, 1);
    },
  };
}

function actionFor(event) {
  const { target } = event;
  const key = event.key.toLowerCase();
  if (event.altKey || event.defaultPrevented || document.querySelector("dialog[open]")) return undefined;
  const isTyping = target === filters.search;
  if (event.ctrlKey || event.metaKey) {
    return settings.canEdit && (!isTyping || key === "s") && commandKeys(event)[key];
  }
  if (isTyping) return key === "enter" && (() => stepSentence());
  if (target.matches("select") || (target.matches("button, input") && ["enter", " "].includes(key))) {
    return undefined;
  }
  const sentence = target.closest("article")?.sentence ?? list.editor?.sentence;
  const isEditing = sentence && sentence === list.editor?.sentence;
  return { ...listKeys(sentence), ...(isEditing && editorKeys(list.editor, event)) }[key];
}

addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  // A key held down may move about, but not remove or check one thing after another.
  if (!event.repeat || /^(Arrow.*|j|k|z|y)$/.test(event.key)) action();
});
byId("show-help").onclick = () => byId("help").showModal();
for (const closer of document.querySelectorAll("dialog .close")) {
  closer.onclick = () => closer.closest("dialog").close();
}
