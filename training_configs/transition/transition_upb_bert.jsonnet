// Table 6: BERT.
(import '../transition_upb.jsonnet') + {
  settings+: { default_encoder: 'google-bert/bert-base-cased' },
}
