// The arbitrary-order CRF, made small, on the fixtures. It needs no download.
(import 'lib/crf.libsonnet')('fixtures/framenet', default_encoder='fixtures/tiny_bert') + {
  model+: { crf+: { hidden_dim: 64, rank: 16 } },
  trainer+: { num_epochs: 12, num_gradient_accumulation_steps: 1, optimizer+: { lr: 4e-3 } },
}
