// No syntax features and nothing pretrained, so the model parses plain text in any language.
(import '../transition_upb.jsonnet') + { settings+: { tags: [], trees: false } }
