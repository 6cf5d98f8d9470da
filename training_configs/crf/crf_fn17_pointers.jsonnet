// Ai and Tu's Table 3: a pointer network in place of span scores.
(import 'crf_fn17_first_order.jsonnet') + { model+: { crf+: { pointers: true } } }
