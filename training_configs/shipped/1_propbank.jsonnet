// The shipped model's first step: a frame parser gains the PropBank and grammar heads, which learn
// from a teacher's labels and EWT's. Its four lowest layers stay frozen, so its frames do not change.
local common = import '../lib/common.libsonnet';
local base = import '../propbank_ewt.jsonnet';

base {
  encoder_learning_rate:: 4e-4,
  hidden_dim:: 192,
  train_data_path: {
    streamed: common.env('FSRL_TEACHER_LABELS', 'data/teacher/propbank.jsonl'),
    mixed_in: base.train_data_path,
    share: 0.08,
  },
  dataset_reader+: { lexicon: 'framenet_v17' },
  model: {
    type: 'from_archive',
    archive_file: common.env('FSRL_PARENT', 'runs/frames_student/model.tar.gz'),
    encoder: { own_layers: 4, shapes: true, dropout: 0, transformer: { dropout: 0 } },
    propbank: base.model.propbank { hidden_dim: 192, dropout: 0 },
    grammar: {},
    trim_stops: true,
    copies: {
      'encoder.branches.frames.transformer.': 'encoder.transformer.model.encoder.layer.',
      'encoder.branches.propbank.transformer.': 'encoder.transformer.model.encoder.layer.',
    } + {
      ['heads.propbank.target_encoder.' + part]: 'heads.frames.target_encoder.' + part
      for part in ['word', 'distances', 'lstm', 'layers', 'norm']
    },
  },
  data_loader+: {
    max_instances_in_memory: 8192,
    batches_per_epoch: 1250,
    batch_sampler+: { batch_size: 128, max_tokens: 1536 },
  },
  trainer+: {
    num_epochs: 6,
    no_grad+: ['[.]frames[.]'],
    optimizer+: { lr: 1.5e-3 },
    learning_rate_scheduler+: { share: 0.015 },
  },
}
