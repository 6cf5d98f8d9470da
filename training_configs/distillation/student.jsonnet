// A student of frames. FSRL_TEACHER_LABELS names the folder that `allennlp label` made.
local heads(config) = {
  frames: {
    lexicon: config.labels,
    hidden_dim: config.hidden_dim,
    crf: { hidden_dim: config.hidden_dim, rank: 64, iterations: 0 },
  },
};

(import '../lib/student.libsonnet')(heads, function(config) { add_frames: config.labels }) + {
  dataset_reader+: { lexicon: $.labels },
  trainer+: { validation_metric: ['+weighted_f1', '+end_to_end_f1'] },
}
