// Each correction makes a new frame. What a person chose has no score: that was the model's.

/** Its roles are unlabelled until one is given, so that it never teaches that there are none. */
function newFrame(target, name, task) {
  return { name, target, task: statesTasks ? task : undefined };
}

/** Keeps the roles that the new frame has too. */
function renamed(frame, name) {
  const changed = { ...frame, name, score: undefined };
  if (!frame.arguments?.length) return changed;
  const known = rolesOf(changed).map((role) => role.name);
  const shared = frame.arguments
    .filter(({ role }) => known.includes(role))
    .map(({ role, span }) => ({ role, span }));
  return { ...changed, arguments: shared.length ? shared : undefined };
}

function withoutRolesAt(frame, spans) {
  return { ...frame, arguments: argumentsOf(frame).filter(({ span }) => !touches(spans, span)) };
}

function withoutArgument(frame, argument) {
  return { ...frame, arguments: frame.arguments.filter((each) => each !== argument) };
}

/** The role takes the place of any that these words had. */
function withRole(frame, role, spans) {
  const all = [...withoutRolesAt(frame, spans).arguments, ...spans.map((span) => ({ role, span }))];
  return { ...frame, arguments: all.sort((one, other) => bySpan(one.span, other.span)) };
}
