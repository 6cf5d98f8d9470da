// Fine-tunes propbank-en on your own JSON Lines or .gold_conll, which FSRL_TRAIN names.
// FSRL_ROLE_SETS adds a folder of frame files.
local common = import '../lib/common.libsonnet';

(import 'finetune.jsonnet') + {
  dataset_reader+: { tasks: ['propbank'] },
  model+: { add_frames: null, add_role_sets: common.env('FSRL_ROLE_SETS') },
  // Frames take their tags and negation from this head too.
  trainer+: { no_grad+: ['^grammar'], validation_metric: ['+span_f1', '+end_to_end_f1'] },
}
