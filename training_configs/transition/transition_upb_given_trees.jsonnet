// The same layers as for raw text, for English that comes with its tags and trees.
(import 'transition_upb_raw_text.jsonnet') + {
  settings+: { tags: ['universal_tags'], trees: true },
  trainer+: { num_epochs: 2 },
}
