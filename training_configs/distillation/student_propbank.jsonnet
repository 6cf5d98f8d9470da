// A student of PropBank spans. FSRL_TEACHER_LABELS names the folder that `allennlp label` made.
local gold = (import '../lib/common.libsonnet').env('FSRL_TRAIN');

local heads(config) = {
  propbank: { role_sets: config.labels, hidden_dim: config.hidden_dim },
  // The grammar head learns its tags from PropBank's own files. JSON Lines have none.
  [if gold != null && std.findSubstr('.json', gold) + std.findSubstr('.ndjson', gold) == [] then 'grammar']: {},
};

(import '../lib/student.libsonnet')(heads, function(config) { add_role_sets: config.labels }) + {
  dataset_reader+: { tasks: ['propbank'], role_sets: $.labels },
  trainer+: { validation_metric: ['+span_f1', '+end_to_end_f1'] },
}
