// Table 2: no character CNN.
(import '../transition_upb.jsonnet') + { settings+: { characters: false } }
