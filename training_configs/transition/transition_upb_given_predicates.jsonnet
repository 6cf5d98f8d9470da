// Table 5: the model is told where the predicates are.
(import '../transition_upb.jsonnet') + { settings+: { given_predicates: true } }
