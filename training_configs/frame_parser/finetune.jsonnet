// Fine-tunes the shipped model on your own JSON Lines, which FSRL_TRAIN names.
local common = import '../lib/common.libsonnet';

(import '../frame_parser_fn17.jsonnet') + {
  encoder_learning_rate:: 5e-5,
  train_data_path: common.env('FSRL_TRAIN', 'train.jsonl'),
  validation_data_path: common.env('FSRL_DEV'),
  model: { type: 'from_archive', archive_file: 'frames-en' },
  trainer+: { optimizer+: { lr: 3e-4 } },
}
