// The parent of 1_propbank: every weight of a small frame parser learns from a teacher's labels
// and FrameNet's, in batches that suit a GPU.
local common = import '../lib/common.libsonnet';

(import '../distillation/student.jsonnet') + {
  train_data_path+: { mixed_in: common.env('FSRL_TRAIN', 'framenet_v17#train') },
  dataset_reader+: { recased: 0 },
  model: {
    type: 'from_archive',
    archive_file: common.env('FSRL_PARENT', 'runs/frames_en/model.tar.gz'),
  },
  data_loader+: {
    max_instances_in_memory: 65536,
    batch_sampler+: { batch_size: 384, max_tokens: 6144 },
  },
  trainer+: { no_grad: [], callbacks: common.experiment.trainer.callbacks },
}
