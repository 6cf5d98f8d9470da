// Fei et al.'s high-order transition parser. A variant overrides fields of `settings`.
local common = import 'common.libsonnet';

local lookup(namespace, feature) = { type: 'single_id', namespace: namespace, feature_name: feature };
local embedding(namespace, size) = { type: 'embedding', vocab_namespace: namespace, embedding_dim: size };

// Each input feature: what it needs of a sentence, its indexer and its embedder.
local features(settings) =
  local vectors = settings.vectors;
  local pretrained = if vectors == null then {} else { pretrained_file: vectors, embedding_dim: settings.vector_dim };
  {
    words: {
      indexer: { type: 'single_id', lowercase_tokens: true },
      embedder: embedding('tokens', 100) + pretrained,
    },
    [if vectors != null then 'fixed_words']: {
      indexer: { type: 'single_id', namespace: 'fixed_words' },
      embedder: embedding('fixed_words', 100) + pretrained { trainable: false },
    },
    [if settings.characters then 'characters']: {
      indexer: { type: 'characters', min_padding_length: 1 },
      embedder: { type: 'character_cnn', embedding_dim: 32, filters: 50 },
    },
    [if std.member(settings.tags, 'tags') then 'tags']: {
      needs: ['tags'],
      indexer: lookup('fine_pos', 'tag_'),
      embedder: embedding('fine_pos', 50),
    },
    [if std.member(settings.tags, 'universal_tags') then 'universal_tags']: {
      needs: ['universal_tags'],
      indexer: lookup('universal_pos', 'pos_'),
      embedder: embedding('universal_pos', 30),
    },
    [if settings.trees then 'relations']: {
      needs: ['heads', 'relations'],
      indexer: lookup('relations', 'dep_'),
      embedder: embedding('relations', 50),
    },
    [if settings.encoder != null then 'contextual']: {
      indexer: { type: 'contextual', model_name: settings.encoder },
      embedder: { type: 'contextual', transformer: { pretrained_file: settings.encoder } },
    },
    [if settings.elmo != null then 'elmo']: {
      indexer: { type: 'elmo_characters' },
      embedder: { type: 'archived_elmo' } + settings.elmo,
    },
  };

// `train` and `dev` lie under the folder FSRL_DATA.
function(train, dev) common.experiment {
  settings:: {
    language: 'en',
    characters: true,
    tags: ['universal_tags'],
    trees: true,
    order: 'close_first',
    given_predicates: false,
    // A fastText .vec file, or any other text file of word vectors.
    vectors: common.env('FSRL_VECTORS'),
    vector_dim: 300,
    default_encoder: null,
    encoder: common.env('FSRL_ENCODER', self.default_encoder),
    elmo: null,
    // `propbank-en`, or the archive of another one-pass parser with a PropBank head.
    span_parser: null,
    encoder_learning_rate: 3e-5,
  },
  local settings = self.settings,
  local used = features(settings),
  local names = std.objectFields(used),
  local located(path) = std.join('#', [common.env('FSRL_DATA', 'data') + '/' + file for file in std.split(path, '#')]),

  train_data_path: common.env('FSRL_TRAIN', located(train)),
  validation_data_path: common.env('FSRL_DEV', if common.env('FSRL_TRAIN') == null then located(dev)),
  dataset_reader: {
    type: 'conll_srl',
    token_indexers: { [name]: used[name].indexer for name in names },
    syntax: std.flattenArrays([std.get(used[name], 'needs', []) for name in names]),
    language: settings.language,
    order: settings.order,
    given_predicates: settings.given_predicates,
    gold_syntax: false,
    [if settings.span_parser != null then 'span_parser']: settings.span_parser,
  },
  // Words seen once stay unknown, so that training learns what to do with unknown words.
  vocabulary: { min_count: { tokens: 2 } } + if settings.vectors == null then {} else {
    pretrained_files: { fixed_words: settings.vectors },
    min_pretrained_embeddings: { fixed_words: 100000 },
    only_include_pretrained_words: true,
  },
  model: {
    type: 'transition_parser',
    encoder: {
      embedder: { token_embedders: { [name]: used[name].embedder for name in names } },
      tree_dim: if settings.trees then 200 else 0,
      hidden_dim: 200,
      layers: 2,
      embedding_dropout: 0.4,
      dropout: 0.2,
    },
    scorer: {
      order: settings.order,
      state_dim: 150,
      hidden_dim: 200,
      layers: 2,
      action_attention: true,
      role_attention: true,
      tree_paths: settings.trees,
      dropout: 0.1,
    },
    [if settings.span_parser != null then 'span_parser']: { pretrained_file: settings.span_parser },
    [if settings.span_parser != null then 'head_words']: { dim: 128, guess_trees: !settings.trees },
    beam_size: 1,
    beam_margin: 3,
  },
  data_loader+: {
    batch_sampler: { type: 'by_length', batch_size: 32, max_tokens: 512, shuffle: true },
  },
  validation_data_loader+: {
    batch_sampler: { type: 'by_length', batch_size: 256, max_tokens: 3072, follow_device: true },
  },
  trainer+: {
    num_epochs: 20,
    optimizer: {
      type: 'adamw',
      lr: 2e-3,
      weight_decay: 0,
      fused: true,
      parameter_groups: if settings.encoder == null then [] else [[['transformer'], { lr: settings.encoder_learning_rate }]],
    },
    learning_rate_scheduler: { type: 'warm_up_then_decay', share: 0.02 },
    grad_norm: 10,
    validation_metric: '+f1',
  },
}
