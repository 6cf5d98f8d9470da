// A list to choose from, which narrows as one types.

const MOST_OPTIONS = 60;
const picker = { options: [], current: 0, search: undefined, onPick: undefined };

/** `search(query)` gives options of a `name`, and any of a `detail`, a `tag` and a `style`. */
function pick({ title, absent, search, onPick }) {
  Object.assign(picker, { search, onPick });
  byId("picker-title").textContent = title;
  byId("picker-absent").textContent = absent;
  byId("query").value = "";
  listOptions();
  hideHint();
  byId("picker").showModal();
}

/** The options that match, best first: by the whole name, its start, any part, then `keywords`. */
function ranked(options, query) {
  const simple = (text) => text.toLowerCase().replaceAll("_", " ");
  const wanted = simple(query);
  const rank = ({ name, keywords = "" }) => {
    const own = simple(name);
    const tests = [own === wanted, own.startsWith(wanted), own.includes(wanted)];
    return [...tests, ` ${simple(keywords)}`.includes(` ${wanted}`)].indexOf(true);
  };
  return options
    .map((option) => ({ option, rank: rank(option) }))
    .filter((each) => each.rank >= 0)
    .sort((one, other) => one.rank - other.rank)
    .map(({ option }) => option);
}

function listOptions() {
  picker.options = picker.search(byId("query").value.trim()).slice(0, MOST_OPTIONS);
  byId("options").replaceChildren(...picker.options.map(({ name, detail, tag, style }, index) =>
    element("li", { id: `option-${index}`, role: "option", onclick: () => choose(index) },
      element(style ? "mark" : "b", { style }, name),
      tag && element("span.note", {}, tag),
      detail && element("div", {}, detail))));
  byId("picker-absent").hidden = picker.options.length > 0;
  highlightOption(0);
}

function highlightOption(index) {
  picker.current = Math.max(0, Math.min(index, picker.options.length - 1));
  [...byId("options").children].forEach((item, i) => (item.ariaSelected = i === picker.current));
  byId("query").setAttribute("aria-activedescendant", `option-${picker.current}`);
  byId("options").children[picker.current]?.scrollIntoView({ block: "nearest" });
}

function choose(index) {
  if (!picker.options[index]) return;
  byId("picker").close();
  picker.onPick(picker.options[index]);
}

/** Those that the target's words can evoke come first. */
function frameOptions(tasks, words) {
  const options = tasks.flatMap((task) => {
    const evoked = [...evokedBy(task, words)];
    return [...lexicons.get(task).frames.values()].map(({ name, roles, definition, units }) => {
      const core = roles.filter(([, isCore]) => isCore)
        .map(([role, , meaning]) => (task === "propbank" && meaning) || role).join(", ");
      const place = evoked.indexOf(name);
      const detail = [core, definition].filter(Boolean).join(" · ");
      return { name, task, detail, keywords: units, place, tag: place >= 0 && "suggested" };
    });
  });
  const suggested = options.filter(({ tag }) => tag).sort((one, other) => one.place - other.place);
  const others = options.filter(({ tag }) => !tag);
  return (query) => {
    const found = [...ranked(suggested, query), ...ranked(others, query)]
      .sort((one, other) => (other.name === query) - (one.name === query));
    // PropBank's models take a sense that no role set lists.
    const isNewSense = tasks.includes("propbank") && /^\S+\.\d\d$/.test(query) && found[0]?.name !== query;
    return isNewSense ? [...found, { name: query, task: "propbank", tag: "new sense" }] : found;
  };
}

function roleOptions(frame) {
  const options = rolesOf(frame).map(({ name, isCore, definition }) =>
    ({ name, detail: definition, keywords: definition, tag: isCore && "core", style: colourOf(name) }));
  return (query) => ranked(options, query);
}

byId("query").oninput = listOptions;
byId("query").onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) highlightOption(picker.current + step);
  else if (event.key === "Enter" && !event.isComposing) choose(picker.current);
  else return;
  event.preventDefault();
};
