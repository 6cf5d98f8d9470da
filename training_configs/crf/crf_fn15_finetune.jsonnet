// Fine-tuning on the full text, from the archive that crf_fn15_pretrain made.
(import '../crf_fn15.jsonnet') + {
  model: { type: 'from_archive', archive_file: 'runs/crf_fn15_pretrain/model.tar.gz' },
  trainer+: { num_epochs: 10, optimizer+: { lr: 2.5e-5 } },
}
