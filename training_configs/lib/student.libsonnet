// A small parser that streams a teacher's labels. docs/distillation.md explains the settings.
local common = import 'common.libsonnet';
local one_pass = import 'one_pass.libsonnet';

// `heads` are those of a new student, and `additions` what a parent takes from the teacher.
function(heads, additions)
  local parent = common.env('FSRL_PARENT');
  one_pass('sentence-transformers/all-MiniLM-L12-v2') {
    local config = self,
    labels:: common.env('FSRL_TEACHER_LABELS', 'labels'),
    encoder_learning_rate:: 4e-4,
    // The shipped model's tasks share four layers, so the other task stays as it was.
    frozen_layers:: if parent == null then 0 else 4,
    hidden_dim:: 192,
    train_data_path: { streamed: config.labels, mixed_in: common.env('FSRL_TRAIN'), gold_passes: 3 },
    // Without this, it is the teacher's.
    [if common.env('FSRL_DEV') != null then 'validation_data_path']: common.env('FSRL_DEV'),
    // The parser has none, and making one would read all the labels.
    vocabulary: { type: 'empty' },
    model:
      if parent != null then { type: 'from_archive', archive_file: parent } + additions(config)
      else super.model + heads(config) + {
        [if common.env('FSRL_ENCODER') == null then 'encoder']+: { transformer+: { layers: 8 } },
      },
    data_loader+: { type: 'streaming', batch_sampler+: { batch_size: 64, max_tokens: 768 } },
    trainer+: {
      num_epochs: 2,
      optimizer+: { lr: 1.5e-3 },
      [if parent != null then 'no_grad']+: ['^grammar'],
      [if parent != null then 'callbacks']+: [
        { type: 'scale_to_data', full_rate_at: 350000, exempt: 'text_vectors' },
      ],
    },
  }
