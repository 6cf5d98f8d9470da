// roberta-base on the full text, from the archive that best_pretrain made.
(import '../lib/frame_parser.libsonnet')('framenet_v17', default_encoder='FacebookAI/roberta-base') + {
  encoder_learning_rate:: 6e-5,
  model: { type: 'from_archive', archive_file: 'runs/best_pretrain/model.tar.gz' },
  trainer+: { num_epochs: 3, optimizer+: { lr: 7e-4 } },
}
