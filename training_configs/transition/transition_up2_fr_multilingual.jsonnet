// A multilingual encoder, which suits any of the languages.
(import 'transition_up2_fr.jsonnet') + {
  settings+: { default_encoder: 'FacebookAI/xlm-roberta-base' },
}
