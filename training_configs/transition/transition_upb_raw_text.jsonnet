// For English with no tags and no trees. It reads the shipped PropBank parser, which stays frozen.
local common = import '../lib/common.libsonnet';

(import '../transition_upb.jsonnet') + {
  settings+: { tags: [], trees: false, span_parser: common.env('FSRL_PARENT', 'propbank-en') },
  model+: {
    encoder+: { tree_dim: 0, embedding_dropout: 0.15, dropout: 0.15 },
    scorer+: { state_dim: 64, hidden_dim: 64, layers: 1 },
  },
  trainer+: { num_epochs: 4 },
}
