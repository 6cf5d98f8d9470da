// Table 2: no part-of-speech tags.
(import '../transition_upb.jsonnet') + { settings+: { tags: [] } }
