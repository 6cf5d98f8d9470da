// Pre-training on the exemplars. crf_fn17_finetune comes next.
(import '../lib/crf.libsonnet')('framenet_v17', split='exemplars') + { trainer+: { num_epochs: 5 } }
