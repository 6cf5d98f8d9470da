// No syntax features, so the model parses plain text.
(import '../transition_upb.jsonnet') + { settings+: { tags: [], trees: false } }
