// The one-pass parser on PropBank spans: predicates, senses, roles, tags and negation.
local common = import 'common.libsonnet';
local one_pass = import 'one_pass.libsonnet';

local folder = common.env('FSRL_DATA', 'data');

function(train, dev, default_encoder='google-bert/bert-base-uncased')
  local role_sets = common.env('FSRL_ROLE_SETS', folder + '/propbank/frames');
  one_pass(default_encoder) {
    local config = self,
    train_data_path: common.env('FSRL_TRAIN', folder + '/' + train),
    validation_data_path:
      common.env('FSRL_DEV', if common.env('FSRL_TRAIN') == null then folder + '/' + dev),
    dataset_reader+: { tasks: ['propbank'], role_sets: role_sets },
    model+: { propbank: { role_sets: role_sets, hidden_dim: config.hidden_dim }, grammar: {} },
    trainer+: { validation_metric: ['+span_f1', '+end_to_end_f1'] },
  }
