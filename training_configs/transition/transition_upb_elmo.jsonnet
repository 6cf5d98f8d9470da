// Table 6: ELMo. FSRL_ELMO is a folder with its options.json and weights.hdf5.
(import '../transition_upb.jsonnet') + {
  local folder = (import '../lib/common.libsonnet').env('FSRL_ELMO', 'data/elmo'),
  settings+: {
    elmo: { options_file: folder + '/options.json', weight_file: folder + '/weights.hdf5' },
  },
}
