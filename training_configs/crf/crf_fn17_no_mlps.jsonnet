// Ai and Tu's Table 3: no feed-forward layers over the encoder.
(import 'crf_fn17_first_order.jsonnet') + { model+: { crf+: { mlps: false } } }
