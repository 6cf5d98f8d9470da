// The teacher of PropBank spans: roberta-large on the English Web Treebank.
(import '../lib/propbank.libsonnet')(
  'propbank/ewt.train.gold_conll', 'propbank/ewt.dev.gold_conll', 'FacebookAI/roberta-large'
) + (import '../lib/teacher.libsonnet') + {
  encoder_learning_rate:: 3e-5,
  data_loader+: { batch_sampler+: { batch_size: 128, max_tokens: 2048 } },
  trainer+: { num_epochs: 8 },
}
