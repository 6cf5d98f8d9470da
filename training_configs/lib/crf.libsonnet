// Ai and Tu's arbitrary-order CRF, with their settings.
local common = import 'common.libsonnet';
local framenet = import 'framenet.libsonnet';

function(release, split='train', default_encoder='google-bert/bert-base-uncased')
  local data = framenet(release, split);
  local encoder = common.env('FSRL_ENCODER', default_encoder);
  common.experiment {
    train_data_path: data.train,
    validation_data_path: data.dev,
    dataset_reader: {
      type: 'framenet',
      lexicon: data.release,
      indexer: { type: 'cross_encoder', model_name: encoder },
      strict_roles: true,
    },
    validation_dataset_reader+: { strict_roles: false },
    model: {
      type: 'arbitrary_order_crf',
      encoder: {
        type: 'cross_encoder',
        transformer: { pretrained_file: encoder, precision: 'auto' },
      },
      crf: {
        hidden_dim: 768,
        rank: 512,
        iterations: 3,
        temperature: 1,
        step_size: 1,
        mlps: true,
        zero_null: true,
        pointers: false,
      },
      allow_overlap: false,
    },
    // Two batches of 16 make their step of 32, in the memory that a CPU has.
    data_loader+: {
      batch_sampler: { type: 'by_length', batch_size: 16, max_tokens: 2560, shuffle: true },
    },
    validation_data_loader+: {
      batch_sampler: { type: 'by_length', batch_size: 32, max_tokens: 2560, follow_device: true },
    },
    trainer+: {
      num_epochs: 20,
      num_gradient_accumulation_steps: 2,
      optimizer: { type: 'adamw', lr: 5e-5, weight_decay: 0.01, fused: true },
      learning_rate_scheduler: { type: 'warm_up_then_decay', share: 0.05 },
      grad_norm: 5,
      validation_metric: '+weighted_f1',
    },
  }
