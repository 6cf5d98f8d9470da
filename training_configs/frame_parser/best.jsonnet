// The most accurate model: full text, from the archive that best_pretrain made.
(import '../frame_parser_fn17.jsonnet') + {
  encoder_learning_rate:: 5e-5,
  model: { type: 'from_archive', archive_file: 'runs/best_pretrain/model.tar.gz' },
  trainer+: { num_epochs: 4, optimizer+: { lr: 6e-4 } },
}
