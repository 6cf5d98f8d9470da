// Fine-tunes the shipped model on your own JSON Lines, which FSRL_TRAIN names. FSRL_LEXICON adds
// frames, roles and lexical units. docs/teaching.md explains the settings.
local common = import '../lib/common.libsonnet';

(import '../frame_parser_fn17.jsonnet') + {
  encoder_learning_rate:: 5e-5,
  train_data_path: common.env('FSRL_TRAIN', 'train.jsonl'),
  validation_data_path: common.env('FSRL_DEV'),
  model: {
    type: 'from_archive',
    archive_file: 'frames-en',
    add_frames: common.env('FSRL_LEXICON'),
    fill_gaps: true,
    tune_texts: true,
  },
  data_loader+: { batch_sampler+: { min_batches: 30 } },
  trainer+: {
    optimizer+: {
      lr: 3e-4,
      // The large eps keeps the frames that get only a faint gradient where they are.
      parameter_groups+: [[['text_vectors'], { lr: 0.1, eps: 0.01, weight_decay: 0 }]],
    },
    callbacks+: [{ type: 'scale_to_data', full_rate_at: 30000, exempt: 'text_vectors' }],
  },
}
