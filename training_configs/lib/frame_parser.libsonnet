// The one-pass parser on FrameNet: targets, frames and roles.
local framenet = import 'framenet.libsonnet';
local one_pass = import 'one_pass.libsonnet';

function(release, split='train', default_encoder='google-bert/bert-base-uncased')
  local data = framenet(release, split);
  one_pass(default_encoder) {
    local config = self,
    train_data_path: data.train,
    validation_data_path: data.dev,
    dataset_reader+: { lexicon: data.release },
    model+: {
      frames: {
        lexicon: data.release,
        hidden_dim: config.hidden_dim,
        crf: { hidden_dim: config.hidden_dim, rank: 64, iterations: 2 },
      },
    },
    trainer+: { validation_metric: ['+weighted_f1', '+end_to_end_f1'] },
  }
