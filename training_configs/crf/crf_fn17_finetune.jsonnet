// Fine-tuning on the full text, from the archive that crf_fn17_pretrain made.
(import '../crf_fn17.jsonnet') + {
  model: { type: 'from_archive', archive_file: 'runs/crf_fn17_pretrain/model.tar.gz' },
  trainer+: { num_epochs: 10, optimizer+: { lr: 2.5e-5 } },
}
