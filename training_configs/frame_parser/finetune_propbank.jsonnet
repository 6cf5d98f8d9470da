// Fine-tunes propbank-en on your own JSON Lines or .gold_conll, which FSRL_TRAIN names.
(import 'finetune.jsonnet') + {
  dataset_reader+: { tasks: ['propbank'] },
  // Frames take their tags and negation from this head too.
  trainer+: { no_grad+: ['^grammar'], validation_metric: ['+span_f1', '+end_to_end_f1'] },
}
