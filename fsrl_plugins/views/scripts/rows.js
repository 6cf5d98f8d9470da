// Draws one frame as a row: its name, then its target and arguments in the order of the text.

const LONGEST_GAP = 36;
const UNSURE = 0.6;

function scoreView(score) {
  const properties = { title: "The model's probability" };
  return score !== undefined &&
    element(`span.score.${score < UNSURE ? "unsure" : ""}`, properties, score.toFixed(2));
}

const errorView = (error) => error && element("em", {}, error);

function gapView(text) {
  const characters = [...text.trim()];
  if (characters.length > LONGEST_GAP + 3) {
    characters.splice(LONGEST_GAP / 2, characters.length - LONGEST_GAP, " … ");
  }
  return characters.length > 0 && element("span.gap", {}, characters.join(""));
}

function argumentView(record, frame, argument, onRemove) {
  const { role, span, score, error } = argument;
  const isTarget = frame.target.some((piece) => bySpan(piece, span) === 0);
  const title = rolesOf(frame).find(({ name }) => name === role)?.definition ?? "";
  const remove = onRemove && button("×", () => onRemove(argument),
    { className: "remove", ariaLabel: `Remove the role ${role}` });
  return element(`mark.${isTarget ? "target" : ""}.${error ? "wrong" : ""}`,
    { style: colourOf(role), title },
    textOf(record, span),
    element("small", {}, role, scoreView(score), errorView(error), remove));
}

function spansView(record, frame, onRemove) {
  const listed = argumentsOf(frame);
  const pieces = frame.target.filter((piece) => !listed.some(({ span }) => bySpan(piece, span) === 0));
  const parts = [...listed, ...pieces.map((span) => ({ span }))]
    .sort((one, other) => bySpan(one.span, other.span));
  let end = parts[0].span[0];
  const views = parts.flatMap((part) => {
    const gap = gapView(textOf(record, [end, part.span[0]]));
    end = Math.max(end, part.span[1]);
    return [gap, "role" in part
      ? argumentView(record, frame, part, onRemove)
      : element("span.target", {}, textOf(record, part.span))];
  });
  const isUnlabelled = !frame.arguments && !settings.hasGold;
  return element("div.spans", { dir: "auto" }, views,
    isUnlabelled && element("span.note", {}, "roles not labelled"));
}

/** Arcs cannot be corrected, so they come ready drawn. */
function arcsView(sentence, frame) {
  return byId(`arcs-${sentence.index}`)?.content.children[sentence.frames.indexOf(frame)].cloneNode(true);
}

function rowView(sentence, frame, onRemove) {
  const fault = (onRemove || isChecked(sentence)) && faultOf(frame);
  return element("div.row", {},
    element("div.name", {},
      withHint(element("h2", {}, frame.name ?? "?"), frame),
      scoreView(frame.score),
      (frame.notes ?? []).map((note) => element("span.note", {}, note)),
      (frame.side || fault) && element("small", {}, frame.side, errorView(frame.error ?? fault))),
    arcsView(sentence, frame) ?? spansView(sentence.record, frame, onRemove));
}
