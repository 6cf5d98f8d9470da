// What a frame means and which roles it has, while its name is hovered over or has the focus.

const hint = byId("hint");

function hintFor(frame) {
  const filled = new Set(argumentsOf(frame).map(({ role }) => role));
  const roles = rolesOf(frame).filter((role) => !role.isShared);
  const chip = ({ name, isCore, definition }) => element("li", {},
    filled.has(name) ? element("mark", { style: colourOf(name) }, name) : element("b", {}, name),
    isCore && definition && element("span", {}, ` ${definition}`));
  const group = (title, own) => own.length > 0 &&
    element("div", {}, element("small", {}, title), element("ul", {}, own.map(chip)));
  return [
    element("strong", {}, frame.name),
    entryOf(frame).definition && element("div", {}, entryOf(frame).definition),
    group("Core roles", roles.filter((role) => role.isCore)),
    group("Other roles", roles.filter((role) => !role.isCore)),
  ].filter(Boolean);
}

function showHint(anchor, frame) {
  hint.replaceChildren(...hintFor(frame));
  hint.hidden = false;
  const { left, top, bottom } = anchor.getBoundingClientRect();
  const fitsBelow = bottom + hint.offsetHeight + 12 < innerHeight;
  hint.style.left = `${Math.max(8, Math.min(left, innerWidth - hint.offsetWidth - 24))}px`;
  hint.style.top = `${scrollY + (fitsBelow ? bottom + 6 : Math.max(8, top - hint.offsetHeight - 6))}px`;
}

function hideHint() {
  hint.hidden = true;
}

function withHint(anchor, frame) {
  if (!entryOf(frame)) return anchor;
  const show = () => showHint(anchor, frame);
  anchor.setAttribute("aria-describedby", "hint");
  return Object.assign(anchor, {
    tabIndex: 0, onmouseenter: show, onfocus: show, onmouseleave: hideHint, onblur: hideHint,
  });
}
