// No full factor.
(import '../crf_fn17.jsonnet') + { model+: { crf+: { iterations: 0 } } }
