// Writes the records as JSON Lines, with their corrections.

/** JSON for `value`. An object's `kept` is JSON already: the keys that the page does not use. */
function toJson(value) {
  if (Array.isArray(value)) return `[${value.map(toJson).join(", ")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const members = Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(([key, member]) => (key === "kept" ? member : `"${key}": ${toJson(member)}`));
  return `{${members.filter(Boolean).join(", ")}}`;
}

function spanJson(record, pieces) {
  const [start, end] = [pieces[0][0], pieces.at(-1)[1]];
  const parts = pieces.length > 1 ? pieces.map((piece) => spanJson(record, [piece])) : undefined;
  return { start, end, text: textOf(record, [start, end]), pieces: parts };
}

function frameJson(record, { name = null, score, target, task, kept, arguments: listed }) {
  return {
    frame: name,
    score,
    target: spanJson(record, target),
    task,
    kept,
    arguments: listed?.map(({ role, span, score, kept }) =>
      ({ role, ...spanJson(record, [span]), score, kept })),
  };
}

/** A document keeps its whole text, so its offsets hold, and lists only the `chosen` sentences. */
function recordJson(record, chosen, allTargets) {
  if (!chosen.length) return { kept: record.kept };
  const isWhole = chosen.length === record.sentences.length;
  const spans = record.spans?.filter(({ span }) => isWhole || chosen.some((one) => overlap(one.span, span)));
  const frames = chosen.flatMap(framesOf).map((frame) => frameJson(record, frame));
  return {
    kept: record.kept,
    [spans ? "text" : "sentence"]: record.text,
    sentences: spans?.map(({ span, kept }) => ({ ...spanJson(record, [span]), kept })),
    frames: record.isLabelled || chosen.some(isChecked) ? frames : undefined,
    all_targets: allTargets,
  };
}

/** Only a person's check says that every target is listed, and never against the file's word. */
function allTargetsOf(record, chosen, listsEveryTarget) {
  if (!chosen.some(isChecked) || record.allTargets === false) return record.allTargets;
  if (chosen.every(isChecked)) return listsEveryTarget;
  return record.isLabelled && listsEveryTarget ? record.allTargets : false;
}

function linesToSave({ wholeFile, listsEveryTarget }) {
  return records.flatMap((record) => {
    const chosen = wholeFile ? record.sentences : record.sentences.filter(isChecked);
    if (!wholeFile && !chosen.length) return [];
    const line = toJson(recordJson(record, chosen, allTargetsOf(record, chosen, listsEveryTarget)));
    // UTF-8 cannot hold half of a surrogate pair, and JSON can.
    return `${line.replace(/\p{Surrogate}/gu, (half) => JSON.stringify(half).slice(1, -1))}\n`;
  });
}
