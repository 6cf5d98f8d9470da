// The file that the page was made from. A span is [start, end] in the code points of its record.

const settings = JSON.parse(byId("settings").textContent);
const records = JSON.parse(byId("records").textContent);
const sentences = records.flatMap((record) =>
  record.sentences.map((sentence) => Object.assign(sentence, { record })));
sentences.forEach((sentence, index) => (sentence.index = index));

/** JavaScript counts an emoji as two characters, and the offsets count it as one. */
function textOf(record, [start, end]) {
  record.characters ??= /[\ud800-\udfff]/.test(record.text) ? [...record.text] : record.text;
  const part = record.characters.slice(start, end);
  return Array.isArray(part) ? part.join("") : part;
}

function wordsOf({ edges }) {
  return Array.from({ length: edges.length / 2 }, (_, index) => edges.slice(2 * index, 2 * index + 2));
}

const overlap = (one, other) => one[0] < other[1] && other[0] < one[1];
const touches = (spans, span) => spans.some((each) => overlap(each, span));
const bySpan = (one, other) => one[0] - other[0] || one[1] - other[1];
const taskOf = (frame) => frame.task ?? settings.task;
const argumentsOf = (frame) => frame.arguments ?? [];
const targetText = (record, target) => target.map((piece) => textOf(record, piece)).join(" … ");
