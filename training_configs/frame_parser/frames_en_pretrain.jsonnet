// The step before frames_en: a small encoder reads the shortest exemplars once.
(import '../lib/frame_parser.libsonnet')(
  'framenet_v17', 'exemplars', default_encoder='sentence-transformers/all-MiniLM-L12-v2'
) + {
  encoder_learning_rate:: 2e-4,
  frozen_layers:: 0,
  hidden_dim:: 192,
  dataset_reader+: { exemplars_per_unit: 11 },
  model+: { encoder+: { transformer+: { layers: 8 } }, frames+: { crf+: { iterations: 0 } } },
  data_loader+: { batch_sampler+: { batch_size: 64, max_tokens: 768 } },
  trainer+: { num_epochs: 1 },
}
