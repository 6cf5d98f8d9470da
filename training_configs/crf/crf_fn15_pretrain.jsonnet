// Pre-training on the exemplars. crf_fn15_finetune comes next.
(import '../lib/crf.libsonnet')('framenet_v15', split='exemplars') + { trainer+: { num_epochs: 5 } }
