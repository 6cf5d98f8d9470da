// Ai and Tu's Table 3: no gradient clipping.
(import 'crf_fn17_first_order.jsonnet') + { trainer+: { grad_norm: false } }
