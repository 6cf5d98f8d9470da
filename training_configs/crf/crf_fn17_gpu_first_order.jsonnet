// The same run with no full factor.
(import 'crf_fn17_gpu.jsonnet') + { model+: { crf+: { iterations: 0 } } }
