// The third step: the PropBank and grammar heads also meet names that are spelt like verbs.
local common = import '../lib/common.libsonnet';

(import '1_propbank.jsonnet') + {
  dataset_reader+: { renamed: 0.6 },
  model: {
    type: 'from_archive',
    archive_file: common.env('FSRL_PARENT', 'runs/2_frames/model.tar.gz'),
  },
  data_loader+: { batches_per_epoch: 800 },
  trainer+: {
    num_epochs: 1,
    optimizer+: {
      lr: 3e-4,
      parameter_groups: [[['transformer[.]'], { lr: 8e-5 }], [['_shapes'], { lr: 3e-3 }]],
    },
    learning_rate_scheduler+: { share: 0.06 },
  },
}
