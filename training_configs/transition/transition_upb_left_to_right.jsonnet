// Table 2: words are visited from left to right.
(import '../transition_upb.jsonnet') + { settings+: { order: 'left_to_right' } }
