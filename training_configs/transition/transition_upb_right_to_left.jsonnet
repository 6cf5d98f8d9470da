// Table 2: words are visited from right to left.
(import '../transition_upb.jsonnet') + { settings+: { order: 'right_to_left' } }
