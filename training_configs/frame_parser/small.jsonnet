// A parser that trains in a few minutes on a CPU, for comparing settings over many runs.
(import '../lib/frame_parser.libsonnet')(
  'framenet_v17', default_encoder='sentence-transformers/all-MiniLM-L6-v2'
) + {
  encoder_learning_rate:: 3e-4,
  hidden_dim:: 128,
  model+: { frames+: { crf+: { iterations: 3, coverage: true } } },
  trainer+: { num_epochs: 2, optimizer+: { lr: 2e-3 } },
}
