// The step before best: roberta-base reads the shortest exemplars once.
(import '../lib/frame_parser.libsonnet')(
  'framenet_v17', 'exemplars', default_encoder='FacebookAI/roberta-base'
) + {
  encoder_learning_rate:: 8e-5,
  dataset_reader+: { exemplars_per_unit: 6 },
  data_loader+: { batch_sampler+: { batch_size: 64, max_tokens: 768 } },
  trainer+: { num_epochs: 1 },
}
