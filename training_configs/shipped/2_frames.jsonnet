// The second step: the frames' own layers and head learn, gently, to use the case of words.
local common = import '../lib/common.libsonnet';
local base = import '../frame_parser_fn17.jsonnet';

base {
  train_data_path: {
    streamed: common.env('FSRL_TEACHER_LABELS', 'data/teacher/frames.jsonl'),
    mixed_in: base.train_data_path,
    share: 0.04,
  },
  dataset_reader+: { renamed: 0.6 },
  model: {
    type: 'from_archive',
    archive_file: common.env('FSRL_PARENT', 'runs/1_propbank/model.tar.gz'),
  },
  data_loader+: {
    max_instances_in_memory: 8192,
    batches_per_epoch: 1300,
    batch_sampler+: { batch_size: 128, max_tokens: 1536 },
  },
  trainer+: {
    num_epochs: 1,
    no_grad+: ['[.]propbank[.]', '^grammar'],
    optimizer+: {
      lr: 1.5e-4,
      parameter_groups: [[['transformer[.]'], { lr: 4e-5 }], [['_shapes'], { lr: 3e-3 }]],
    },
  },
}
