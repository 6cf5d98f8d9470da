// Only one page of cards is laid out at a time, which keeps thousands of them quick.
const PAGE = 100;
const [frame, role, errors, count, back, next] =
  ["frame", "role", "errors", "count", "back", "next"].map((id) => document.getElementById(id));
const cards = [...document.querySelectorAll("article")];
let matching = cards;
let first = 0;

const isFiltered = () => frame.value || role.value || errors.checked;

function isWanted(group) {
  return [...group.children].some(({ dataset }) =>
    (!frame.value || dataset.frame === frame.value) &&
    (!role.value || JSON.parse(dataset.roles).includes(role.value)) &&
    (!errors.checked || "error" in dataset));
}

function turnTo(start) {
  first = start;
  const shown = new Set(matching.slice(first, first + PAGE));
  for (const card of cards) card.hidden = !shown.has(card);
  for (const card of shown) {
    for (const group of card.querySelectorAll("section")) group.hidden = !isWanted(group);
  }
  count.value = shown.size ? `${first + 1} to ${first + shown.size} of ${matching.length}` : "None";
  back.disabled = first === 0;
  next.disabled = first + PAGE >= matching.length;
  scrollTo(0, 0);
}

function filter() {
  matching = isFiltered()
    ? cards.filter((card) => [...card.querySelectorAll("section")].some(isWanted))
    : cards;
  turnTo(0);
}

frame.onchange = role.onchange = errors.onchange = filter;
back.onclick = () => turnTo(first - PAGE);
next.onclick = () => turnTo(first + PAGE);
filter();
