// The recorded run of docs/papers.md. Each step is one batch of 32, which took 9 GB of a GPU.
(import '../crf_fn17.jsonnet') + {
  data_loader+: { batch_sampler+: { batch_size: 32, max_tokens: 16384 } },
  trainer+: { num_gradient_accumulation_steps: 1 },
}
