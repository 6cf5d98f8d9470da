// Builds elements. Strings become text nodes, so a user's text is never read as markup.

const byId = (id) => document.getElementById(id);

/** `tag` may have classes, as in "span.gap". Children that are false or missing are left out. */
function element(tag, properties, ...children) {
  const [name, ...classes] = tag.split(".");
  const made = Object.assign(document.createElement(name), properties);
  made.classList.add(...classes.filter(Boolean));
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

function button(label, onclick, { key, ...properties } = {}) {
  const shortcut = key && element("kbd", { ariaHidden: "true" }, key);
  return element("button", { type: "button", onclick, ...properties }, label, shortcut);
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

let noticeTimer;

/** Says something for a few seconds, on the screen and to a screen reader. */
function notify(message) {
  byId("notice").textContent = message;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (byId("notice").textContent = ""), 7000);
}
