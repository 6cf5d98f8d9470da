// The Save dialog, and the buttons that follow the edits.

function showProgress() {
  byId("undo").disabled = !done.length;
  byId("redo").disabled = !undone.length;
  byId("progress").textContent = edits.size ? `${edits.size.toLocaleString("en")} checked` : "";
}

function openSaveDialog() {
  const faults = [...edits].flatMap(([sentence, frames]) => frames.filter(faultOf).map((frame) =>
    `“${targetText(sentence.record, frame.target)}” in “${textOf(sentence.record, sentence.span)}”: ${faultOf(frame)}`));
  byId("faults").hidden = !faults.length;
  byId("fault-list").replaceChildren(...faults.slice(0, 5).map((fault) => element("li", {}, fault)));
  byId("checked-count").textContent = counted(edits.size, "sentence");
  byId("record-count").textContent = counted(records.length, "record");
  byId("only-checked").disabled = byId("discard").disabled = !edits.size;
  byId(edits.size ? "only-checked" : "whole-file").checked = true;
  byId("saving").showModal();
}

function download() {
  const wholeFile = byId("whole-file").checked;
  const lines = linesToSave({ wholeFile, listsEveryTarget: byId("every-target").checked });
  const stem = settings.name.replace(/(\.\w+)?(\.gz)?$/, "").replace(/^-?$/, "parses");
  const name = `${stem}.${wholeFile ? "corrected" : "checked"}.jsonl`;
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  element("a", { href, download: name }).click();
  storage.hasUnsavedEdits = false;
  byId("saving").close();
  notify(`Downloading ${name}, with ${counted(lines.length, "record")}`);
}

function discardEdits() {
  notify(`Discarded your work on ${counted(edits.size, "sentence")}. Undo brings it back until you reload.`);
  byId("saving").close();
  edit([...edits.keys()]);
}

byId("undo").onclick = undo;
byId("redo").onclick = redo;
byId("save").onclick = openSaveDialog;
byId("download").onclick = download;
byId("discard").onclick = discardEdits;
editEvents.addEventListener("change", showProgress);
showProgress();
