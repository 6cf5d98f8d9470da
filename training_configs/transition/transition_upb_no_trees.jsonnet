// Table 2: no dependency trees.
(import '../transition_upb.jsonnet') + { settings+: { trees: false } }
