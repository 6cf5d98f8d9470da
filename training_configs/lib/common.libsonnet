// What every config shares.
local variables = std.parseJson(std.extVar('ALL_VARIABLES'));

{
  // An environment variable, or `default` where it is unset or empty.
  env(name, default=null)::
    if std.objectHas(variables, name) && variables[name] != '' then variables[name] else default,

  experiment:: {
    // The test set is read only when it is asked for.
    [if $.env('FSRL_TEST') != null then 'test_data_path']: $.env('FSRL_TEST'),
    evaluate_on_test: $.env('FSRL_TEST') != null,
    datasets_for_vocab_creation: ['train'],
    validation_dataset_reader: self.dataset_reader { shard: false },
    include_in_archive: ['assets'],
    data_loader: { quiet: true },
    validation_data_loader: { quiet: true },
    trainer: {
      callbacks: [
        { type: 'exact_recovery' },
        { type: 'release_memory' },
        { type: 'epoch_summary' },
        { type: 'tensorboard', should_log_parameter_statistics: false },
      ],
      enable_default_callbacks: false,
      run_confidence_checks: false,
      checkpointer: { type: 'atomic', save_every_num_batches: 500, keep_most_recent_by_count: 1 },
    },
  },
}
