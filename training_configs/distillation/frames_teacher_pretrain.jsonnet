// The step before frames_teacher: roberta-large reads all exemplars, and the full text twice.
local base = (import '../lib/frame_parser.libsonnet')(
  'framenet_v17', default_encoder='FacebookAI/roberta-large'
);

base + (import '../lib/teacher.libsonnet') + {
  encoder_learning_rate:: 4e-5,
  hidden_dim:: 384,
  train_data_path: {
    streamed: base.dataset_reader.lexicon + '#exemplars',
    mixed_in: base.train_data_path,
    share: 0.038,
  },
  model+: { frames+: { frame_threshold: 0, crf+: { iterations: 0 } } },
  data_loader+: { batch_sampler+: { batch_size: 384, max_tokens: 8192 } },
  trainer+: { num_epochs: 2 },
}
