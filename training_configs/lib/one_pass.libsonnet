// The one-pass parser's encoder and training, with no head yet.
local common = import 'common.libsonnet';

function(default_encoder)
  local encoder = common.env('FSRL_ENCODER', default_encoder);
  common.experiment {
    local config = self,
    encoder_learning_rate:: 1e-4,
    // The lowest layers of the encoder need no training, which saves their backward pass.
    frozen_layers:: 4,
    hidden_dim:: 256,
    dataset_reader: {
      type: 'one_pass',
      model_name: encoder,
      [if common.env('FSRL_LANGUAGE') != null then 'language']: common.env('FSRL_LANGUAGE'),
      recased: 0.1,
      strict_roles: true,
    },
    validation_dataset_reader+: { recased: 0, renamed: 0, strict_roles: false },
    model: {
      type: 'one_pass_parser',
      encoder: { transformer: { pretrained_file: encoder, precision: 'auto' } },
    },
    data_loader+: {
      batch_sampler: { type: 'by_length', batch_size: 32, max_tokens: 352, shuffle: true },
    },
    validation_data_loader+: {
      batch_sampler: { type: 'by_length', batch_size: 128, max_tokens: 1024, follow_device: true },
    },
    trainer+: {
      num_epochs: 5,
      no_grad: ['transformer[.]model[.](word_|encoder[.])?embedding'] + [
        'transformer[.]model[.](encoder[.]|transformer[.])?layers?[.]%d[.]' % layer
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
    },
  }
