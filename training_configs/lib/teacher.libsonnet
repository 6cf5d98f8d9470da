// What the teachers share: every weight of a large, cased encoder learns, with tight clipping.
{
  dataset_reader+: { recased: 0 },
  model+: { encoder+: { shapes: false } },
  trainer+: { no_grad: [], grad_norm: 1 },
}
