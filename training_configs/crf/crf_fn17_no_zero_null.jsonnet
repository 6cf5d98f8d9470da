// Ai and Tu's Table 3: the null span is scored from [CLS].
(import 'crf_fn17_first_order.jsonnet') + { model+: { crf+: { zero_null: false } } }
