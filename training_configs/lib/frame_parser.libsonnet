// The one-pass parser: targets, frames and roles.
local common = import 'common.libsonnet';
local framenet = import 'framenet.libsonnet';

function(release, split='train', default_encoder='google-bert/bert-base-uncased')
  local data = framenet(release, split);
  local encoder = common.env('FSRL_ENCODER', default_encoder);
  common.experiment {
    local config = self,
    encoder_learning_rate:: 1e-4,
    // The lowest layers of the encoder need no training, which saves their backward pass.
    frozen_layers:: 4,
    hidden_dim:: 256,
    train_data_path: data.train,
    validation_data_path: data.dev,
    dataset_reader: { type: 'framenet_sentences', lexicon: data.release, model_name: encoder },
    model: {
      type: 'frame_parser',
      lexicon: data.release,
      encoder: {
        type: 'one_pass',
        transformer: { pretrained_file: encoder, precision: 'auto' },
        hidden_dim: config.hidden_dim,
        layers: 2,
        heads: 4,
        dropout: 0.1,
      },
      crf: { hidden_dim: config.hidden_dim, rank: 64, iterations: 2 },
      further_spans: true,
      target_threshold: 0.4,
      role_threshold: 0.4,
    },
    data_loader+: {
      batch_sampler: { type: 'by_length', batch_size: 32, max_tokens: 352, shuffle: true },
    },
    validation_data_loader+: {
      batch_sampler: { type: 'by_length', batch_size: 128, max_tokens: 1024 },
    },
    trainer+: {
      num_epochs: 5,
      no_grad: ['transformer.model.embeddings'] + [
        'encoder.layer.%d[.]' % layer
        for layer in std.range(0, config.frozen_layers - 1)
      ],
      optimizer: {
        type: 'adamw',
        lr: 1e-3,
        betas: [0.9, 0.99],
        weight_decay: 0.01,
        fused: true,
        parameter_groups: [[['transformer\\.'], { lr: config.encoder_learning_rate }]],
      },
      learning_rate_scheduler: { type: 'warm_up_then_decay', share: 0.06 },
      grad_norm: 5,
      validation_metric: ['+weighted_f1', '+end_to_end_f1'],
    },
  }
