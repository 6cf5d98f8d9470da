// Table 6: BERT, with all its layers trained. This is a run for a GPU.
(import '../transition_upb.jsonnet') + {
  settings+: { default_encoder: 'google-bert/bert-base-uncased', encoder_learning_rate: 5e-5 },
  data_loader+: { batch_sampler+: { batch_size: 128, max_tokens: 1536 } },
  trainer+: { num_epochs: 12, num_gradient_accumulation_steps: 1 },
}
