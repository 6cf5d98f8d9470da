// The frames and roles to choose from, for each task.

const lexicons = new Map(Object.entries(settings.lexicons).map(([task, own]) => [task, {
  frames: new Map(own.frames.map(([name, roles, definition, units]) =>
    [name, { name, roles, definition, units }])),
  evoked: new Map(own.evoked),
  sharedRoles: own.sharedRoles,
}]));
const hues = new Map(settings.hues);
const statesTasks = sentences.some(({ frames }) => frames.some((frame) => frame.task));

const entryOf = (frame) => lexicons.get(taskOf(frame))?.frames.get(frame.name);
const colourOf = (role) => `--hue:${hues.get(role) ?? 210}`;

/** The frame's own roles, core ones first, and then those that PropBank allows any sense. */
function rolesOf(frame) {
  const own = (entryOf(frame)?.roles ?? [])
    .map(([name, isCore, definition]) => ({ name, isCore, definition }))
    .sort((one, other) => other.isCore - one.isCore);
  const shared = (lexicons.get(taskOf(frame))?.sharedRoles ?? [])
    .filter((name) => !own.some((role) => role.name === name));
  return [...own, ...shared.map((name) => ({ name, isShared: true }))];
}

/** The names of the frames that list these words, as a phrase or else one by one. */
function evokedBy(task, words) {
  const lowered = words.map((word) => word.toLowerCase());
  const keys = [lowered.join(" "), ...lowered];
  return new Set(keys.flatMap((key) => lexicons.get(task).evoked.get(key) ?? []));
}

/** Why training would refuse this frame, if it would. */
function faultOf(frame) {
  if (!frame.name) return "no frame is chosen";
  if (!lexicons.has(taskOf(frame))) return undefined;
  const known = rolesOf(frame).map((role) => role.name);
  const stray = argumentsOf(frame).find(({ role }) => !known.includes(role));
  return stray && `${frame.name} has no role ${stray.role}`;
}
