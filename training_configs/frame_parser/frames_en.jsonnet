// Where the shipped model started: full text, from the archive that frames_en_pretrain made.
(import '../lib/frame_parser.libsonnet')(
  'framenet_v17', default_encoder='sentence-transformers/all-MiniLM-L12-v2'
) + {
  encoder_learning_rate:: 1.5e-4,
  frozen_layers:: 0,
  model: { type: 'from_archive', archive_file: 'runs/frames_en_pretrain/model.tar.gz' },
  trainer+: { num_epochs: 6 },
}
